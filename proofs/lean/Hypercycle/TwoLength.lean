import Hypercycle.Greedy

/-! # Two-length routing: hops of ρ and ρ - 1 places stand in for the two virtual channels of dateline routing -/
namespace Hypercycle
open Printed.Hypercycle hiding wrap way

variable {shape reach : List Int} {up : Int → Bool} {x y z t m ρ : Int}

def twoLength (up : Int → Bool) (x t m ρ : Int) : Int :=
  min (places x t m) (if m ≤ 2 * ρ + 1 ∨ datelineVc up x t m = 0 then ρ else ρ - 1)

def twoLengthStep (up : Int → Bool) (x t m ρ : Int) : Int :=
  wrap (if 0 ≤ way up x t m then x + twoLength up x t m ρ else x - twoLength up x t m ρ) m

theorem two_length_step_eq (tie : Int) (positive : 1 ≤ ρ) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m) :
    two_length_step x t m ρ tie = some (twoLengthStep (tieBreak tie m ρ) x t m ρ) := by
  have side : 0 < m := by omega
  have crosses : crosses_dateline x (way (tieBreak tie m ρ) x t m) m = some (decide (datelineVc (tieBreak tie m ρ) x t m = 0)) := by
    simp [crosses_dateline, datelineVc, -Bool.decide_and, -Bool.decide_or]
  have := places_spec (tieBreak tie m ρ) hx ht
  by_cases complete : m ≤ 2 * ρ + 1 <;> by_cases ahead : datelineVc (tieBreak tie m ρ) x t m = 0 <;>
    simp [two_length_step, way_eq tie positive side, twoLengthStep, twoLength, complete, crosses, ahead, clamp,
      wrap_eq side] <;> congr 1 <;> omega

theorem twoLengthStep_isHop (up : Int → Bool) (positive : 1 ≤ ρ) (long : 2 ≤ ρ ∨ m ≤ 3) (hx : 0 ≤ x ∧ x < m)
    (ht : 0 ≤ t ∧ t < m) (away : x ≠ t) : IsHop up x t m (twoLength up x t m ρ) (twoLengthStep up x t m ρ) :=
  isHop up hx ht (by have := places_pos hx ht away; unfold twoLength; omega)

/-- Hops of ρ places come first, then those of ρ - 1, and then the one that is shorter. -/
def twoLengthRank (x y m ρ : Int) : List Int := datelineRank x y (ρ - places x y m) m

theorem twoLengthRank_rises (first : IsHop up x t m (twoLength up x t m ρ) y)
    (second : IsHop up y t m (twoLength up y t m ρ) z) : twoLengthRank x y m ρ < twoLengthRank y z m ρ := by
  obtain ⟨size, one, two, -⟩ := two_hops first second
  have rises := datelineRank_rises first second
  have vc (x) : datelineVc up x t m = 0 ∨ datelineVc up x t m = 1 := by unfold datelineVc; omega
  have := vc x
  have := vc y
  simp only [twoLengthRank, one, two, datelineRank, twoLength, List.cons_lt_cons_iff, List.lt_irrefl, and_false,
    or_false] at rises size ⊢
  omega

variable (net : IsHypercycle shape reach) (tie : Int) (long : ∀ i < shape.length, 2 ≤ coord reach i ∨ coord shape i ≤ 3)
include net long

theorem two_length_corrects :
    Corrects shape (onOneVc (two_length · · shape reach tie))
      (fun i x t => twoLengthStep (tieOn shape reach tie i) x t (coord shape i) (coord reach i)) (fun _ _ _ => 0)
      fun i x t => places x t (coord shape i) where
  computes a dst ha hd away := by
    have ⟨⟨positive, _⟩, reads⟩ := on_first_axis net ha hd away
    have axis := ha.1 ▸ (firstDifference_spec (ha.1.trans hd.1.symm) away).1
    simp only [onOneVc, two_length, reads, two_length_step_eq tie positive (ha.2 _ axis) (hd.2 _ axis),
      Option.bind_eq_bind, Option.bind_some]
    rfl
  moves i axis x t hx ht away :=
    have hop := twoLengthStep_isHop (tieOn shape reach tie i) (net.2 i axis).1 (long i axis) hx ht away
    ⟨hop.inside, by have := hop.size; simp only [hop.rest.2]; omega⟩
  nonneg _ _ _ _ hx ht := by simp only [OnAxis, places, wrap] at *; omega

theorem two_length_links : HopsAreLinks shape (HypercycleLink shape reach) (onOneVc (two_length · · shape reach tie)) 1 :=
  (two_length_corrects net tie long).hopsAreLinks (hypercycle_links net) fun i axis _ _ hx ht away =>
    ⟨(twoLengthStep_isHop _ (net.2 i axis).1 (long i axis) hx ht away).isLink (by unfold twoLength; omega), by omega⟩

theorem two_length_ranked : NeverDeadlocks shape (onOneVc (two_length · · shape reach tie)) :=
  (two_length_corrects net tie long).neverDeadlocks (fun i x y _ => twoLengthRank x y (coord shape i) (coord reach i))
    (fun i axis _ _ hx ht away still =>
      have first := twoLengthStep_isHop _ (net.2 i axis).1 (long i axis) hx ht away
      twoLengthRank_rises first (twoLengthStep_isHop _ (net.2 i axis).1 (long i axis) first.inside ht still))
    nofun

end Hypercycle
