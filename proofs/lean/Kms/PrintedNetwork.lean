import Kms.PrintedRouting
import Kms.Timetable

/-! The printed network has the nodes and the links of a `Cube`, and the printed routings keep their timetables. -/
namespace Kms
open Printed.Kms Cube

def cube (k m s : Nat) : Cube := ⟨k, m, if m = 0 then 0 else k - s, by split <;> omega⟩

variable {k m s : Nat} (fits : s ≤ k)
include fits

theorem class_bits_eq : class_bits k m s = some ((cube k m s).t : Int) := by
  simp only [class_bits, cube]
  grind

theorem isNode_iff {node : Int} : IsNode k m s node ↔ ∃ a : Nat, node = a ∧ a < 2 ^ (cube k m s).bits := by
  have bits : k + m <<< (k - s) = (cube k m s).bits := by
    by_cases zero : m = 0 <;> simp [Cube.bits, cube, Nat.shiftLeft_eq, zero]
  run_python [IsNode, node_count, address_bits, is_below, ← Int.natCast_sub fits, bits, Option.some.injEq,
    decide_eq_true_eq]
  exact ⟨fun _ => ⟨node.toNat, by omega⟩, by omega⟩

theorem exists_port {node i : Nat} (link : (cube k m s).CanFlip node i) :
    ∃ port : Nat, port < k + m ∧ neighbour node port k s = some ((node ^^^ 2 ^ i : Nat) : Int) := by
  rcases link with low | ⟨high, field, column⟩
  · have low : i < k := low
    refine ⟨i, by omega, ?_⟩
    run_python [neighbour, ← Int.natCast_sub fits, if_neg (show ¬ (i : Int) - k ≥ 0 by omega),
      Py.shiftLeft_of_nonneg (a := (i : Int) - k) (Int.natCast_nonneg (k - s)), Int.zero_mul, Int.add_zero]
  · have bit := bit_eq high
    rw [column] at bit
    generalize (cube k m s).fieldOf i = f at *
    have field : f < m := field
    simp only [cube, if_neg (Nat.ne_zero_of_lt field)] at bit
    refine ⟨k + f, by omega, ?_⟩
    run_python [neighbour, ← Int.natCast_sub fits, show ((k + f : Nat) : Int) - k = f by omega,
      if_pos (Int.natCast_nonneg f), Int.one_mul, Nat.shiftLeft_eq, bit,
      show ((k + f : Nat) : Int) + (i - (k + f : Nat)) = i by omega]

theorem isLink_flip {node i : Nat} (small : node < 2 ^ (cube k m s).bits) (link : (cube k m s).CanFlip node i) :
    IsLink k m s node (node ^^^ 2 ^ i : Nat) := by
  obtain ⟨port, _, leads⟩ := exists_port fits link
  refine ⟨(isNode_iff fits).2 ⟨_, rfl, small⟩, (isNode_iff fits).2 ⟨_, rfl, flip_lt small link.lt⟩, fun same => ?_,
    _, port, rfl, by omega, by omega, leads⟩
  simpa using congrArg (·.testBit i) (Int.natCast_inj.1 same)

/-- The diameter is the number of turns of the tour. -/
theorem statedDiameter_eq : statedDiameter k m s = some (((cube k m s).turns + (k - (cube k m s).t) : Nat) : Int) := by
  have : (cube k m s).t ≤ k := (cube k m s).t_le
  run_python [statedDiameter, class_bits_eq fits, diameter, turns, turn, show (cube k m s).m = m from rfl]
  generalize (cube k m s).t = t at *
  by_cases zero : t = 0
  · simp [zero]
  · run_python [zero, not_false_eq_true, if_true, if_false, Option.some.injEq, Nat.shiftLeft_eq, Nat.mul_succ,
      Nat.mul_comm m]
    omega

/-- A packet between two nodes is on its tour. -/
def Touring (c : Cube) (p : State) (clock : Nat) : Prop :=
  ∃ (node dst src prev : Nat) (place : Nat → Nat), p = ⟨node, dst, src, prev, 0⟩ ∧ node < 2 ^ c.bits ∧
    dst < 2 ^ c.bits ∧ c.TourOrder src dst place ∧ c.OnTour src dst place node prev clock

theorem tour_starts {src dst : Int} (sender : IsNode k m s src) (receiver : IsNode k m s dst) :
    Touring (cube k m s) (.start src dst) 0 := by
  obtain ⟨src, rfl, a⟩ := (isNode_iff fits).1 sender
  obtain ⟨dst, rfl, b⟩ := (isNode_iff fits).1 receiver
  obtain ⟨place, order⟩ := exists_tourOrder (cube k m s) src dst
  exact ⟨src, dst, src, src, place, rfl, a, b, order, .start order⟩

theorem tour_timetable : Timetable (tourRule k m s) ((cube k m s).turns + (k - (cube k m s).t))
    (fun c _ => IsLink k m s c.tail c.head) (Touring (cube k m s)) := by
  rintro _ clock ⟨node, dst, src, prev, place, rfl, a, b, order, on⟩ going
  have going : node ≠ dst := fun same => going (congrArg _ same)
  obtain ⟨i, now, hop, link, early, left, on'⟩ := on.goesOn order (Nat.xor_lt_two_pow a b) going
  refine ⟨_, 0, now, ?_, isLink_flip fits a link, early, left, _, dst, src, node, place, rfl, flip_lt a link.lt, b,
    order, on'⟩
  run_python [tourRule, class_bits_eq fits, first_column_eq]
  exact Option.bind_eq_some_iff.2 ⟨_, tour_eq (cube k m s) src prev going, by rw [hop]⟩

/-- A packet between two nodes needs no channel of a rank below `floor`. -/
def Climbing (c : Cube) (p : State) (floor : Nat) : Prop :=
  ∃ (node dst prev vc : Nat) (src : Int), p = ⟨node, dst, src, prev, vc⟩ ∧ node < 2 ^ c.bits ∧ dst < 2 ^ c.bits ∧
    c.Above dst node prev vc floor

def channelRank (c : Cube) (channel : Channel) : Nat :=
  c.rank channel.tail.toNat (channel.head.toNat ^^^ channel.tail.toNat).log2 channel.vc.toNat

theorem two_vc_starts {src dst : Int} (sender : IsNode k m s src) (receiver : IsNode k m s dst) :
    Climbing (cube k m s) (.start src dst) 0 := by
  obtain ⟨src, rfl, a⟩ := (isNode_iff fits).1 sender
  obtain ⟨dst, rfl, b⟩ := (isNode_iff fits).1 receiver
  exact ⟨src, dst, src, 0, src, rfl, a, b, .start ..⟩

theorem two_vc_timetable : Timetable (twoVcRule k m s) ((cube k m s).t + (cube k m s).turns + k)
    (fun c now => (IsLink k m s c.tail c.head ∧ (c.vc = 0 ∨ c.vc = 1)) ∧ channelRank (cube k m s) c = now)
    (Climbing (cube k m s)) := by
  rintro _ floor ⟨node, dst, prev, vc, src, rfl, a, b, above⟩ going
  have going : node ≠ dst := fun same => going (congrArg _ same)
  obtain ⟨i, vc', hop, link, two, early, left, above'⟩ := above.climbs (Nat.xor_lt_two_pow a b) going
  refine ⟨_, vc', _, ?_, ⟨⟨isLink_flip fits a link, by dsimp only; omega⟩, ?_⟩, early, left,
    _, dst, node, vc', src, rfl, flip_lt a link.lt, b, above'⟩
  · run_python [twoVcRule, class_bits_eq fits, first_column_eq]
    exact Option.bind_eq_some_iff.2 ⟨_, two_vc_eq (cube k m s) prev vc going, by rw [hop]⟩
  · simp only [channelRank, Int.toNat_natCast, flip_xor_self, Nat.log2_two_pow]

end Kms
