import Hypercycle.AxisByAxis
import Hypercycle.Ranks

/-! # E-cube and dateline take the greedy step on the first axis that differs -/
namespace Hypercycle
open Printed.Hypercycle hiding wrap way

variable {shape reach : List Int} {route : Route} {vc : ByAxis} {tie order : Int}

theorem hypercycle_links (net : IsHypercycle shape reach) :
    AlongAxes shape (HypercycleLink shape reach) fun i x y =>
      ∃ port, (0 ≤ port ∧ port < 2 * coord reach i) ∧ factorNeighbour x port (coord shape i) = y :=
  alongAxes_of_ports (fun i x port => factorNeighbour x port (coord shape i)) net.1 net.reach_nonneg
    fun _ grid _ axis _ => hypercycle_neighbour_eq net grid axis

abbrev tieOn (shape reach : List Int) (tie : Int) (i : Nat) := tieBreak tie (coord shape i) (coord reach i)

abbrev Greedy (shape reach : List Int) (tie order : Int) (route : Route) (vc : ByAxis) : Prop :=
  Corrects shape route (fun i x t => step (tieOn shape reach tie i) order x t (coord shape i) (coord reach i)) vc
    fun i x t => factorDistance x t (coord shape i) (coord reach i)

theorem e_cube_greedy (net : IsHypercycle shape reach) (tie order : Int) :
    Greedy shape reach tie order (onOneVc (e_cube · · shape reach tie order)) fun _ _ _ => 0 where
  computes a dst ha hd away := by
    have ⟨⟨positive, side⟩, reads⟩ := on_first_axis net ha hd away
    simp only [onOneVc, e_cube, reads, greedy_step_eq tie order positive side, Option.bind_eq_bind, Option.bind_some]
    rfl
  moves i axis x t hx ht away :=
    ⟨(step_isHop _ order (net.2 i axis).1 hx ht away).inside, by
      simp only [step_is_nearer _ order (net.2 i axis).1 hx ht away]; omega⟩
  nonneg i axis _ _ := factorDistance_nonneg (net.2 i axis).1

theorem dateline_greedy (net : IsHypercycle shape reach) (tie order : Int) :
    Greedy shape reach tie order (dateline · · shape reach tie order)
      fun i x t => datelineVc (tieOn shape reach tie i) x t (coord shape i) where
  computes a dst ha hd away := by
    have ⟨⟨positive, side⟩, reads⟩ := on_first_axis net ha hd away
    simp only [dateline, e_cube, reads, greedy_step_eq tie order positive side, dateline_vc_eq tie positive side,
      Option.bind_eq_bind, Option.bind_some]
    rfl
  moves := (e_cube_greedy net tie order).moves
  nonneg := (e_cube_greedy net tie order).nonneg

theorem Greedy.links {vcs : Int} (greedy : Greedy shape reach tie order route vc) (net : IsHypercycle shape reach)
    (channels : ∀ i x t, 0 ≤ vc i x t ∧ vc i x t < vcs) : HopsAreLinks shape (HypercycleLink shape reach) route vcs :=
  greedy.hopsAreLinks (hypercycle_links net) fun i axis x t hx ht away =>
    have within := (hopLength_saves_one order (net.2 i axis).1 (places_pos hx ht away)).2.1
    ⟨(step_isHop _ order (net.2 i axis).1 hx ht away).isLink within, channels i x t⟩

theorem Greedy.shortest (greedy : Greedy shape reach tie order route vc) (net : IsHypercycle shape reach) :
    RoutesAreShortest shape (HypercycleLink shape reach) route :=
  greedy.routesAreShortest (hypercycle_links net)
    (fun i axis _ => factorDistance_self (net.2 i axis).1 (by have := net.2 i axis; unfold IsFactor at this; omega))
    (fun i axis _ _ => step_is_nearer _ order (net.2 i axis).1)
    fun i axis _ _ _ hx ht ⟨_, port, leads⟩ => leads ▸ link_gains_one_at_most (net.2 i axis) hx ht port

/-- The tie-breaks that are safe where m = 4ρ: `block`, `parity` if ρ is odd, and `nowrap` in full duplex. -/
def SafeTie (tie ρ : Int) (halfDuplex : Bool) : Prop := tie = 0 ∨ tie = 2 ∧ ρ % 2 = 1 ∨ tie = 3 ∧ halfDuplex = false

/-- The rank of a long hop. -/
def longRank (tie m ρ x y : Int) : Int :=
  if m ≠ 4 * ρ then 0 else if tie = 3 then position x y m else againstTie (tieBreak tie m ρ) m x y

theorem SafeTie.alternates {ρ : Int} {half : Bool} (safe : SafeTie tie ρ half) (other : tie ≠ 3) :
    Alternates (tieBreak tie (4 * ρ) ρ) (4 * ρ) ρ := by
  obtain rfl | ⟨rfl, odd⟩ | ⟨rfl, _⟩ := safe
  · exact block_alternates
  · exact parity_alternates odd
  · exact (other rfl).elim

theorem SafeTie.ordersTies {m ρ : Int} {half : Bool} (safe : SafeTie tie ρ half) (side : m = 4 * ρ) :
    OrdersTies (tieBreak tie m ρ) (longRank tie m ρ) m ρ := by
  subst side
  unfold longRank
  by_cases nowrap : tie = 3 <;> simp only [nowrap, ne_eq, not_true, if_true, if_false]
  · exact nowrap_ordersTies
  · exact (safe.alternates nowrap).ordersTies

theorem eCubeRank_bothWays {m ρ x y : Int} (positive : 1 ≤ ρ) (safe : m = 4 * ρ → SafeTie tie ρ true)
    (hx : 0 ≤ x ∧ x < m) (hy : 0 ≤ y ∧ y < m) :
    eCubeRank (longRank tie m ρ) order y x m ρ = eCubeRank (longRank tie m ρ) order x y m ρ := by
  simp only [eCubeRank, places_comm hx hy, longRank]
  by_cases long : places x y m = ρ
  · by_cases side : m = 4 * ρ
    · have other : tie ≠ 3 := by have := safe side; simp [SafeTie] at this; omega
      subst side
      simp [other, ((safe rfl).alternates other).bothWays positive rfl hx hy long]
    · simp [side]
  · simp [long]

end Hypercycle
