import Hypercycle.Greedy

/-!
# Routing in hypercycles, for all sides, reaches and numbers of dimensions

Dimopoulos, Chowdhury, Sivakumar and Dimakopoulos, "Routing in Hypercycles", §3.
Statements.lean defines the words. The networks and routings are the printed ones.
The option `tie` is 0 to 3 for block (the default), plus, parity and nowrap. `order` is 0 for long-first and 1 for long-last.
-/
namespace Hypercycle
open Packets Printed.Hypercycle

variable {shape reach : List Int}

/-! ## E-cube -/

/-- Each hop of e-cube is a link, and its routes are shortest, with any tie-break and order. -/
theorem e_cube_takes_shortest_routes (net : IsHypercycle shape reach) (tie order : Int) :
    HopsAreLinks shape (HypercycleLink shape reach) (onOneVc (e_cube · · shape reach tie order)) 1 ∧
    RoutesAreShortest shape (HypercycleLink shape reach) (onOneVc (e_cube · · shape reach tie order)) :=
  ⟨(e_cube_greedy net tie order).links net (by simp), (e_cube_greedy net tie order).shortest net⟩

/-- E-cube cannot deadlock if each axis has m < 4ρ, or m = 4ρ and a tie-break that is safe there. -/
theorem e_cube_never_deadlocks_with_a_safe_tie (net : IsHypercycle shape reach) (tie order : Int) (halfDuplex : Bool)
    (small : ∀ i < shape.length, coord shape i ≤ 4 * coord reach i)
    (safe : ∀ i < shape.length, coord shape i = 4 * coord reach i → SafeTie tie (coord reach i) halfDuplex) :
    NeverDeadlocks shape (onOneVc (e_cube · · shape reach tie order)) halfDuplex :=
  (e_cube_greedy net tie order).neverDeadlocks
    (fun i x y _ => eCubeRank (longRank tie (coord shape i) (coord reach i)) order x y (coord shape i) (coord reach i))
    (fun i axis _ _ hx ht away => eCubeRank_rises order (net.2 i axis).1 (small i axis)
      (fun side => (safe i axis side).ordersTies side) hx ht away rfl)
    fun half i axis _ _ _ => eCubeRank_bothWays (net.2 i axis).1 (half ▸ safe i axis)

/-- With the default tie-break, e-cube cannot deadlock if m ≤ 4ρ on every axis, in full or half duplex. -/
theorem e_cube_never_deadlocks (net : IsHypercycle shape reach) (order : Int) (halfDuplex : Bool)
    (small : ∀ i < shape.length, coord shape i ≤ 4 * coord reach i) :
    NeverDeadlocks shape (onOneVc (e_cube · · shape reach 0 order)) halfDuplex :=
  e_cube_never_deadlocks_with_a_safe_tie net 0 order halfDuplex small fun _ _ _ => .inl rfl

/-! ## Dateline -/

/-- Each hop of dateline routing is a link, on one of two virtual channels, and its routes are shortest. -/
theorem dateline_takes_shortest_routes (net : IsHypercycle shape reach) (tie order : Int) :
    HopsAreLinks shape (HypercycleLink shape reach) (dateline · · shape reach tie order) 2 ∧
    RoutesAreShortest shape (HypercycleLink shape reach) (dateline · · shape reach tie order) :=
  ⟨(dateline_greedy net tie order).links net fun _ _ _ => by unfold datelineVc; omega,
    (dateline_greedy net tie order).shortest net⟩

/-- In full duplex, dateline routing cannot deadlock on any hypercycle, with any tie-break and order. -/
theorem dateline_never_deadlocks (net : IsHypercycle shape reach) (tie order : Int) :
    NeverDeadlocks shape (dateline · · shape reach tie order) :=
  (dateline_greedy net tie order).neverDeadlocks (fun i x y vc => datelineRank x y vc (coord shape i))
    (fun i axis _ _ hx ht away => datelineRank_rises _ order (net.2 i axis).1 hx ht away rfl) nofun

/-! ## The hypotheses can be met, and the statements can fail -/

example : IsHypercycle [8, 12, 4, 1, 7] [2, 3, 1, 1, 3] ∧ IsNode [8, 12, 4, 1, 7] [7, 0, 3, 0, 5] ∧
    ∀ i < 5, coord [8, 12, 4, 1, 7] i ≤ 4 * coord [2, 3, 1, 1, 3] i := by
  unfold IsHypercycle IsFactor IsNode; decide

end Hypercycle
