import Hypercycle.Line
import Hypercycle.TwoLength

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
    (fun i axis _ _ hx ht away still =>
      have first := step_isHop _ order (net.2 i axis).1 hx ht away
      eCubeRank_rises (small i axis) (fun side => (safe i axis side).ordersTies side)
        first (step_isHop _ order (net.2 i axis).1 first.inside ht still))
    fun half i axis _ _ _ => eCubeRank_bothWays (net.2 i axis).1 (half ▸ safe i axis)

/-- With its default options, e-cube cannot deadlock if m ≤ 4ρ on every axis, in full or half duplex. -/
theorem e_cube_never_deadlocks (net : IsHypercycle shape reach) (halfDuplex : Bool)
    (small : ∀ i < shape.length, coord shape i ≤ 4 * coord reach i) :
    NeverDeadlocks shape (onOneVc (e_cube_by_default · · shape reach)) halfDuplex :=
  e_cube_never_deadlocks_with_a_safe_tie net 0 0 halfDuplex small fun _ _ _ => .inl rfl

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
    (fun i axis _ _ hx ht away still =>
      have first := step_isHop _ order (net.2 i axis).1 hx ht away
      datelineRank_rises first (step_isHop _ order (net.2 i axis).1 first.inside ht still))
    nofun

/-! ## One virtual channel on any hypercycle, by longer routes -/

/-- Each hop of line routing is a link, and in full duplex it delivers and cannot deadlock. -/
theorem line_never_deadlocks (net : IsHypercycle shape reach) :
    HopsAreLinks shape (HypercycleLink shape reach) (onOneVc (line · · reach)) 1 ∧
    NeverDeadlocks shape (onOneVc (line · · reach)) :=
  ⟨line_links net, line_ranked net⟩

/-- So it is with two-length routing, where each axis has ρ ≥ 2 or m ≤ 3. -/
theorem two_length_never_deadlocks (net : IsHypercycle shape reach) (tie : Int)
    (long : ∀ i < shape.length, 2 ≤ coord reach i ∨ coord shape i ≤ 3) :
    HopsAreLinks shape (HypercycleLink shape reach) (onOneVc (two_length · · shape reach tie)) 1 ∧
    NeverDeadlocks shape (onOneVc (two_length · · shape reach tie)) :=
  ⟨two_length_links net tie long, two_length_ranked net tie long⟩

/-! ## Meshes -/

/-- On a mesh, dimension-order routing takes shortest routes over links, and in full duplex cannot deadlock. -/
theorem mesh_never_deadlocks (sides : ∀ m ∈ shape, 1 ≤ m) :
    let reach := List.replicate shape.length 1
    HopsAreLinks shape (Link (mesh_neighbour · · shape) reach) (onOneVc (line · · reach)) 1 ∧
    RoutesAreShortest shape (Link (mesh_neighbour · · shape) reach) (onOneVc (line · · reach)) ∧
    NeverDeadlocks shape (onOneVc (line · · reach)) :=
  have net := torus_is_a_hypercycle sides
  ⟨mesh_hops net, mesh_shortest net, line_ranked net⟩

/-! ## The hypotheses can be met, and the statements can fail -/

example : IsHypercycle [8, 12, 4, 1, 7] [2, 3, 1, 1, 3] ∧ IsNode [8, 12, 4, 1, 7] [7, 0, 3, 0, 5] ∧
    ∀ i < 5, coord [8, 12, 4, 1, 7] i ≤ 4 * coord [2, 3, 1, 1, 3] i := by
  unfold IsHypercycle IsFactor IsNode; decide

/-- The bound m ≤ 4ρ is needed: on a ring of five, e-cube deadlocks when each node sends two places on. -/
theorem e_cube_can_deadlock : ¬ NeverDeadlocks [5] (onOneVc (e_cube · · [5] [1] 0 0)) := by
  let R := traffic [5] (onOneVc (e_cube · · [5] [1] 0 0))
  let router : Router := ⟨.wormhole, .adaptive, .onePacket⟩
  let packet (x : Int) : Packet Header Channel := ⟨⟨[(x + 1) % 5], [(x + 2) % 5]⟩, [⟨[x], [(x + 1) % 5], 0⟩], none⟩
  have facts : ∀ x ∈ [0, 1, 2, 3, 4], IsNode [5] [x] ∧ IsNode [5] [(x + 2) % 5] ∧ (x + 1) % 5 ∈ [0, 1, 2, 3, 4] ∧
      e_cube [x] [(x + 2) % 5] [5] [1] 0 0 = some [(x + 1) % 5] ∧
      e_cube [(x + 1) % 5] [(x + 2) % 5] [5] [1] 0 0 = some [((x + 1) % 5 + 1) % 5] := by
    unfold IsNode; decide
  have sent (sources : List Int) (among : sources ⊆ [0, 1, 2, 3, 4]) (distinct : sources.Nodup) :
      Reachable R router (sources.map packet) := by
    induction sources with
    | nil => exact .empty
    | cons x rest ih =>
      have ⟨source, dst, _, hop, _⟩ := facts x (among (.head _))
      have ⟨new, others⟩ := List.nodup_cons.1 distinct
      have waiting := (ih (List.subset_of_cons_subset among) others).inject (s := ⟨[x], [(x + 2) % 5]⟩) ⟨source, dst⟩
      exact waiting.move <| .advance <| .take (before := []) (by simp [R, traffic]; omega)
        ⟨⟨⟨[(x + 1) % 5], 0⟩, by simp [onOneVc, hop], rfl, rfl⟩, .inl rfl⟩ (by simp [Busy, R, traffic, packet]; grind)
  refine fun free => (free router).1 _ (sent _ (List.Subset.refl _) (by decide)) ⟨_, by simp, List.Subset.refl _, ?_⟩
  refine List.forall_mem_map.2 fun x source => ⟨by simp [traffic, packet]; omega, ?_⟩
  rintro _ _ ⟨⟨_, offered, rfl, -⟩, -⟩
  have ⟨_, _, ahead, _, hop⟩ := facts x source
  obtain rfl : _ = _ := by simpa [onOneVc, packet, hop, -Int.emod_add_emod] using offered
  exact ⟨_, List.mem_map_of_mem ahead, _, .head _, .inl rfl⟩

end Hypercycle
