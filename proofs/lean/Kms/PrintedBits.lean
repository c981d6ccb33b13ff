import Kms.ClassPath
import Kms.Columns
import Printed.Kms

/-! The printed helpers of the routings raise no exception, and compute the plain functions of the other files. -/
namespace Kms
open Printed.Kms hiding gray

theorem mask_eq (t : Nat) : ((2 ^ t : Nat) : Int) - 1 = (2 ^ t - 1 : Nat) := by
  have := Nat.two_pow_pos t
  omega

/-- Carries out Python's operations on natural numbers, and keeps the casts outside. -/
macro "run_python" "[" more:Lean.Parser.Tactic.simpLemma,* "]" : tactic =>
  `(tactic| simp only [Py.shiftLeft_natCast, Py.one_shiftLeft_natCast, Py.shiftRight_natCast, Py.natCast_and,
    Py.natCast_or, Py.natCast_xor, Py.natCast_and_ofNat, Py.natCast_xor_ofNat, mask_eq, ← Int.natCast_add,
    ← Int.natCast_shiftRight, Nat.and_two_pow_sub_one_eq_mod, Int.natCast_inj, Int.natCast_eq_zero, Int.ofNat_lt,
    Int.ofNat_le, ne_eq, Option.bind_eq_bind, Option.bind_some, Option.pure_def, $more,*])

theorem lowest_bit_eq {w : Nat} (some_bit : ¬ w = 0) : lowest_bit w = some ((2 ^ lowest w : Nat) : Int) := by
  refine congrArg some ((Py.natCast_and_neg w).trans (congrArg _ (Nat.eq_of_testBit_eq fun i => ?_)))
  have := lowest_set some_bit
  have := lowest_le (w := w) (i := i)
  simp only [Nat.testBit_xor, Nat.testBit_and, testBit_pred some_bit, Nat.testBit_two_pow]
  grind

theorem first_column_eq (k m t : Nat) : first_column k m t = some ((firstColumn k t m : Nat) : Int) := by
  unfold first_column
  dsimp only
  rw [Py.forIn_range (fun m => (firstColumn k t m : Int)) m (by rfl)]
  · rfl
  · intro f _
    run_python [firstColumn, Nat.shiftLeft_eq]

theorem gray_eq (p : Nat) : Printed.Kms.gray p = some ((gray p : Nat) : Int) := rfl

theorem gray_position_eq (code t : Nat) : gray_position code t = some ((grayPosition code t : Nat) : Int) := by
  unfold gray_position
  dsimp only
  rw [Py.forIn_range (fun t => (grayPosition code t : Int)) t (by rfl)]
  · rfl
  · intro bit _
    run_python [grayPosition]

theorem parity_eq (w t : Nat) : parity w t = some ((count w t % 2 : Nat) : Int) := by
  have same : parity w t = (gray_position w t).bind fun odd => some (odd &&& 1) := by
    simp [parity, gray_position]
  have last_bit : (grayPosition w t).testBit 0 = decide (count w t % 2 = 1) := by
    clear same
    induction t with
    | zero => simp [grayPosition, count]
    | succ t ih => rw [grayPosition, Nat.testBit_xor, ih, Nat.testBit_shiftRight, count]; grind
  rw [same]
  run_python [gray_position_eq, Nat.and_one_is_mod, Option.some.injEq]
  simp only [Nat.testBit_zero, decide_eq_decide] at last_bit
  omega

/-- No bit above `top` is set, and a run of `length` bits down from it are. -/
def Smeared (top length w : Nat) : Prop := ∀ i, (w.testBit i → i ≤ top) ∧ (i ≤ top → top < i + length → w.testBit i)

theorem Smeared.double {top length w : Nat} (h : Smeared top length w) :
    Smeared top (length * 2) (w ||| w >>> length) := fun i => by
  have := h i
  have := h (length + i)
  rw [Nat.testBit_or, Nat.testBit_shiftRight]
  grind

theorem Smeared.top_bit {top length w : Nat} (h : Smeared top length w) (long : top < length) : gray w = 2 ^ top :=
  Nat.eq_of_testBit_eq fun i => by
    have := h i
    have := h (1 + i)
    rw [gray, Nat.testBit_xor, Nat.testBit_shiftRight, Nat.testBit_two_pow]
    grind

theorem highest_bit_eq {w t : Nat} (some_bit : w ≠ 0) (top : w.log2 < t) :
    highest_bit w t = some ((2 ^ w.log2 : Nat) : Int) := by
  refine Option.bind_eq_some_iff.2 (Py.forIn_range_invariant t
    (fun step word => ∃ v : Nat, word = (v : Int) ∧ Smeared w.log2 (2 ^ step) v) _ ⟨w, rfl, fun i => ?_⟩ ?_ ?_)
  · have := Nat.testBit_log2 some_bit
    have := bit_lt (i := i) (Nat.lt_log2_self (n := w))
    exact ⟨fun set => Nat.le_of_lt_succ (this set), fun _ _ => by rwa [show i = w.log2 by omega]⟩
  · rintro step - _ ⟨v, rfl, smeared⟩
    run_python [ge_iff_le]
    split
    · exact .inr ⟨_, rfl, by rw [← smeared.top_bit (by omega)]; rfl⟩
    · exact .inl ⟨_, rfl, _, rfl, smeared.double⟩
  · rintro _ ⟨v, rfl, smeared⟩
    rw [← smeared.top_bit (Nat.lt_trans top Nat.lt_two_pow_self)]
    rfl

theorem path_flip_eq {t stop : Nat} (here : Nat) (positive : 0 < t) (ends : Ends t (t - 1) 0 stop (2 ^ t - 1)) :
    path_flip here stop t = some ((pathFlip here (t - 1) 0 stop (2 ^ t - 1) : Nat) : Int) := by
  unfold path_flip
  run_python [show (t : Int) - 1 = (t - 1 : Nat) by omega]
  refine Option.bind_eq_some_iff.2 (Py.forIn_range_invariant (t - 1)
    (fun round state => ∃ a b dims : Nat, state = (none, (b : Int), (a : Int), (dims : Int)) ∧
      Ends t (t - 1 - round) a b dims ∧
      pathFlip here (t - 1) 0 stop (2 ^ t - 1) = pathFlip here (t - 1 - round) a b dims)
    _ ⟨0, stop, _, rfl, ends, rfl⟩ ?_ ?_)
  · rintro round early _ ⟨a, b, dims, rfl, e, result⟩
    rw [show t - 1 - round = t - 1 - (round + 1) + 1 by omega] at e result
    have apart := Nat.testBit_log2 e.differ
    have rest := e.rest_ne_zero apart
    obtain ⟨near, far⟩ := e.halves apart (lowest_set rest)
    run_python [highest_bit_eq e.differ (e.crossing apart).2.1, lowest_bit_eq rest, and_two_pow_eq_zero,
      Bool.not_eq_false, result, pathFlip]
    split
    · exact .inr ⟨_, rfl, rfl⟩
    split
    · exact .inl ⟨_, rfl, _, _, _, rfl, far, rfl⟩
    · exact .inl ⟨_, rfl, _, _, _, rfl, near, rfl⟩
  · rintro _ ⟨a, b, dims, rfl, -, result⟩
    rw [result, Nat.sub_self]
    rfl

end Kms
