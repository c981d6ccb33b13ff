/-! Words as sets of bits: the lowest bit, the number of bits, and the Gray code. `w ^^^ 2 ^ i` flips bit `i`. -/
namespace Kms

theorem testBit_flip (w i j : Nat) : (w ^^^ 2 ^ i).testBit j = (w.testBit j ^^ decide (i = j)) := by
  simp [Nat.testBit_two_pow]

theorem xor_cancel (a b : Nat) : a ^^^ (a ^^^ b) = b := by
  rw [← Nat.xor_assoc, Nat.xor_self, Nat.zero_xor]

theorem xor_right_comm (a b c : Nat) : a ^^^ b ^^^ c = a ^^^ c ^^^ b := by ac_rfl

theorem flip_xor_self (w i : Nat) : w ^^^ 2 ^ i ^^^ w = 2 ^ i := by
  rw [Nat.xor_comm, xor_cancel]

theorem xor_ne_zero {a b : Nat} (h : a ≠ b) : a ^^^ b ≠ 0 := fun zero =>
  h (by rw [← xor_cancel a b, zero, Nat.xor_zero])

theorem bit_lt {w n i : Nat} (small : w < 2 ^ n) (set : w.testBit i) : i < n :=
  (Nat.pow_lt_pow_iff_right (by decide)).1 (Nat.lt_of_le_of_lt (Nat.ge_two_pow_of_testBit set) small)

theorem lt_of_bits {w n : Nat} (h : ∀ i, w.testBit i → i < n) : w < 2 ^ n :=
  Nat.lt_pow_two_of_testBit w (by grind)

theorem flip_lt {w n i : Nat} (small : w < 2 ^ n) (h : i < n) : w ^^^ 2 ^ i < 2 ^ n :=
  Nat.xor_lt_two_pow small (Nat.pow_lt_pow_right (by decide) h)

theorem flip_mod (w i t : Nat) :
    (w ^^^ 2 ^ i) % 2 ^ t = if i < t then w % 2 ^ t ^^^ 2 ^ i else w % 2 ^ t := by
  apply Nat.eq_of_testBit_eq
  intro j
  split <;> simp only [Nat.testBit_mod_two_pow, testBit_flip] <;> grind

theorem shiftRight_eq_zero {w k : Nat} : w >>> k = 0 ↔ w < 2 ^ k := by
  simp [Nat.shiftRight_eq_div_pow]

theorem and_two_pow_eq_zero {w i : Nat} : w &&& 2 ^ i = 0 ↔ w.testBit i = false := by
  constructor
  · intro h
    simpa using congrArg (·.testBit i) h
  · intro h
    apply Nat.eq_of_testBit_eq
    simp only [Nat.testBit_and, Nat.testBit_two_pow, Nat.zero_testBit]
    grind

/-! ## The lowest bit -/

/-- The number of the lowest bit that is set. -/
def lowest (w : Nat) : Nat := if _ : w = 0 ∨ w % 2 = 1 then 0 else lowest (w / 2) + 1

theorem lowest_set {w : Nat} (h : w ≠ 0) : w.testBit (lowest w) := by
  fun_induction lowest w with
  | case1 w _ => simp; omega
  | case2 w _ ih => rw [Nat.testBit_succ]; exact ih (by omega)

theorem lowest_le {w i : Nat} (h : w.testBit i) : lowest w ≤ i := by
  fun_induction lowest w generalizing i with
  | case1 => omega
  | case2 w _ ih =>
    cases i with
    | zero => simp at h; omega
    | succ i => rw [Nat.testBit_succ] at h; have := ih h; omega

/-- Taking 1 away flips the lowest bit and all below it. -/
theorem testBit_pred {w : Nat} (h : w ≠ 0) (i : Nat) :
    (w - 1).testBit i = (w.testBit i ^^ decide (i ≤ lowest w)) := by
  fun_induction lowest w generalizing i with
  | case1 w _ =>
    cases i with
    | zero => simp only [Nat.testBit_zero]; grind
    | succ i => simp [Nat.testBit_succ, show (w - 1) / 2 = w / 2 by omega]
  | case2 w _ ih =>
    cases i with
    | zero => simp only [Nat.testBit_zero]; grind
    | succ i => simp [Nat.testBit_succ, show (w - 1) / 2 = w / 2 - 1 by omega, ih (by omega)]

/-! ## Counting bits -/

/-- How many of the `t` low bits are set. -/
def count (w : Nat) : Nat → Nat
  | 0 => 0
  | t + 1 => count w t + if w.testBit t then 1 else 0

theorem count_flip (w i t : Nat) :
    count (w ^^^ 2 ^ i) t + (if i < t ∧ w.testBit i then 2 else 0) = count w t + if i < t then 1 else 0 := by
  induction t with
  | zero => simp [count]
  | succ t ih => simp only [count, testBit_flip]; grind

theorem count_eq_zero {w t : Nat} : count w t = 0 ↔ ∀ i < t, w.testBit i = false := by
  induction t with
  | zero => simp [count]
  | succ t ih => simp [count, Nat.forall_lt_succ_right, ih]

theorem count_zero (t : Nat) : count 0 t = 0 := count_eq_zero.2 (by simp)

theorem count_all {t n : Nat} (h : t ≤ n) : count (2 ^ n - 1) t = t := by
  induction t with
  | zero => rfl
  | succ t ih => simp [count, ih (by omega)]; omega

theorem parity_flip (w : Nat) {i t : Nat} (h : i < t) : count (w ^^^ 2 ^ i) t % 2 = 1 - count w t % 2 := by
  have := count_flip w i t
  grind

/-! ## The Gray code -/

def gray (position : Nat) : Nat := position ^^^ position >>> 1

def grayPosition (code : Nat) : Nat → Nat
  | 0 => 0
  | t + 1 => grayPosition code t ^^^ code >>> t

theorem gray_xor (a b : Nat) : gray (a ^^^ b) = gray a ^^^ gray b := by
  simp only [gray, Nat.shiftRight_xor_distrib]; ac_rfl

theorem gray_lt {p t : Nat} (h : p < 2 ^ t) : gray p < 2 ^ t :=
  Nat.xor_lt_two_pow h (Nat.lt_of_le_of_lt (Nat.shiftRight_le ..) h)

theorem grayPosition_lt {c n : Nat} (h : c < 2 ^ n) (t : Nat) : grayPosition c t < 2 ^ n := by
  induction t with
  | zero => exact Nat.two_pow_pos n
  | succ t ih => exact Nat.xor_lt_two_pow ih (Nat.lt_of_le_of_lt (Nat.shiftRight_le ..) h)

theorem grayPosition_zero (t : Nat) : grayPosition 0 t = 0 := by
  induction t <;> simp [grayPosition, *]

theorem gray_grayPosition {c t : Nat} (h : c < 2 ^ t) : gray (grayPosition c t) = c := by
  have telescope (t) : gray (grayPosition c t) = c ^^^ c >>> t := by
    induction t with
    | zero => simp [grayPosition, gray]
    | succ t ih => rw [grayPosition, gray_xor, ih, gray, Nat.xor_assoc, xor_cancel, Nat.shiftRight_add]
  rw [telescope, shiftRight_eq_zero.2 h, Nat.xor_zero]

theorem grayPosition_gray {p t : Nat} (h : p < 2 ^ t) : grayPosition (gray p) t = p := by
  have telescope (t) : grayPosition (gray p) t = p ^^^ p >>> t := by
    induction t with
    | zero => simp [grayPosition]
    | succ t ih =>
      rw [grayPosition, ih, gray, Nat.shiftRight_xor_distrib, Nat.xor_assoc, xor_cancel,
        ← Nat.shiftRight_add, Nat.add_comm]
  rw [telescope, shiftRight_eq_zero.2 h, Nat.xor_zero]

/-- Each code differs from the next in one bit, and so does the last from the first. -/
theorem gray_next {p t : Nat} (positive : 0 < t) (h : p < 2 ^ t) :
    ∃ i < t, gray ((p + 1) % 2 ^ t) = gray p ^^^ 2 ^ i := by
  refine ⟨min (lowest (p + 1)) (t - 1), by omega, Nat.eq_of_testBit_eq fun j => ?_⟩
  have carry := testBit_pred (w := p + 1) (by omega)
  rw [Nat.add_sub_cancel] at carry
  have := carry j
  have := carry (1 + j)
  have := bit_lt (i := j) h
  have := bit_lt (i := 1 + j) h
  simp only [gray, Nat.testBit_xor, Nat.testBit_shiftRight, Nat.testBit_mod_two_pow, Nat.testBit_two_pow]
  have := lowest_set (w := p + 1) (by omega)
  have := lowest_le (w := p + 1) (i := j)
  have := lowest_le (w := p + 1) (i := 1 + j)
  clear carry h
  grind (splits := 30)

end Kms
