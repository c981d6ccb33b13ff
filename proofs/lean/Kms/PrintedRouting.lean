import Kms.PrintedBits
import Kms.Tour
import Kms.TwoVc

/-! The printed routings raise no exception, and compute `Cube.tour` and `Cube.twoVc`. -/
namespace Kms
open Printed.Kms hiding gray
open Cube

theorem natCast_eq_one {a : Nat} : (a : Int) = 1 ↔ a = 1 := by omega

theorem tour_eq (c : Cube) {node dst : Nat} (src prev : Nat) (going : node ≠ dst) :
    Printed.Kms.tour node dst src prev c.k c.t (firstColumn c.k c.t c.m) =
      some ((c.tour src dst node prev : Nat) : Int) := by
  have above (came : Nat) : 2 ^ c.t - 1 < came ↔ 2 ^ c.t ≤ came := by have := Nat.two_pow_pos c.t; omega
  unfold Printed.Kms.tour Cube.tour Toured CameBack
  run_python [parity_eq, lowest_bit_eq (xor_ne_zero going), natCast_eq_one, above]
  simp only [← mendable.eq_1, ← relative.eq_1, ← stop.eq_1]
  by_cases none : c.mendable node (node ^^^ dst) = 0
  case neg => run_python [none, lowest_bit_eq none, not_false_eq_true, if_true]
  by_cases zero : c.t = 0
  · simp [none, zero]
  rw [path_flip_eq _ (by omega) (stop_ends (by omega))]
  by_cases c.relative src node = c.stop src dst <;> simp only [*, if_true, if_false] <;>
    run_python [apply_ite (Option.bind · _)] <;> grind

theorem two_vc_eq (c : Cube) {node dst : Nat} (prev vc : Nat) (going : node ≠ dst) :
    two_vc node dst prev vc c.k c.t (firstColumn c.k c.t c.m) =
      some ⟨(c.twoVc dst node prev vc).1, (c.twoVc dst node prev vc).2⟩ := by
  have succ (a : Nat) : (a : Int) + 1 = (a + 1 : Nat) := rfl
  have cast_ite (p : Prop) [Decidable p] (a b : Nat) : (if p then a else b : Int) = (if p then a else b : Nat) := by
    split <;> rfl
  have some_bit : (if ¬ c.surplus dst node = 0 then c.surplus dst node else node ^^^ dst) ≠ 0 := by
    have := xor_ne_zero going
    split <;> assumption
  unfold two_vc twoVc OnRound roundPlace
  run_python [gray_position_eq, succ, gray_eq, natCast_eq_one, shiftRight_eq_zero, Nat.not_lt, cast_ite,
    gt_iff_lt, Int.natCast_pos]
  simp only [← mendable.eq_1, ← surplus.eq_1]
  run_python [lowest_bit_eq some_bit]
  by_cases none : c.mendable node (node ^^^ dst) = 0
  · simp only [none, not_true, if_false, and_false]
    grind
  · run_python [none, lowest_bit_eq none, not_false_eq_true, if_true, and_true]
    grind

end Kms
