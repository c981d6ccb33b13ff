import Hypercycle.Greedy

/-! # Line routing, which never wraps round. On a mesh it is dimension-order routing -/
namespace Hypercycle
open Printed.Hypercycle hiding wrap way

variable {shape reach : List Int}

def lineStep (x t ρ : Int) : Int := x + max (-ρ) (min (t - x) ρ)

theorem line_corrects (net : IsHypercycle shape reach) :
    Corrects shape (onOneVc (line · · reach)) (fun i x t => lineStep x t (coord reach i)) (fun _ _ _ => 0)
      fun _ x t => max (t - x) (x - t) where
  computes a dst ha hd away := by
    have ⟨_, reads⟩ := on_first_axis net ha hd away
    simp only [onOneVc, line, line_step, clamp, reads, Option.bind_eq_bind, Option.bind_some]
    rfl
  moves i axis x t hx ht away := by have := (net.2 i axis).1; simp only [OnAxis, lineStep] at *; omega
  nonneg _ _ _ _ _ _ := by omega

theorem line_links (net : IsHypercycle shape reach) :
    HopsAreLinks shape (HypercycleLink shape reach) (onOneVc (line · · reach)) 1 :=
  (line_corrects net).hopsAreLinks (hypercycle_links net) fun i axis x t hx ht away => by
    have := (net.2 i axis).1
    have ⟨inside, _⟩ := (line_corrects net).moves i axis x t hx ht away
    have moved : lineStep x t (coord reach i) ≠ x ∧ lineStep x t (coord reach i) - x ≤ coord reach i ∧
        x - lineStep x t (coord reach i) ≤ coord reach i := by unfold lineStep; omega
    dsimp only [OnAxis] at inside ⊢
    generalize lineStep x t (coord reach i) = y at *
    refine ⟨?_, by omega⟩
    by_cases x < y
    · exact ⟨2 * (y - x) - 2, by omega, by unfold factorNeighbour wrap; omega⟩
    · exact ⟨2 * (x - y) - 1, by omega, by unfold factorNeighbour wrap; omega⟩

theorem line_ranked (net : IsHypercycle shape reach) : NeverDeadlocks shape (onOneVc (line · · reach)) :=
  (line_corrects net).neverDeadlocks (fun _ x y _ => [if x < y then x else -x])
    (fun i axis x t _ _ _ => by
      have := (net.2 i axis).1
      simp only [List.cons_lt_cons_iff, lineStep]
      exact fun _ => .inl (by omega))
    nofun

/-! ## Meshes. The builders of tori and meshes give each axis a reach of 1 -/

theorem coord_ones {n i : Nat} (inside : i < n) : coord (List.replicate n 1) i = 1 := by simp [coord, inside]

theorem total_ones {n i : Nat} (inside : i ≤ n) : total (coord (List.replicate n 1)) i = i := by
  induction i with
  | zero => rfl
  | succ i ih => rw [total, ih (by omega), coord_ones inside]; rfl

theorem torus_is_a_hypercycle (sides : ∀ m ∈ shape, 1 ≤ m) : IsHypercycle shape (List.replicate shape.length 1) :=
  ⟨by simp, fun i axis => by
    have : 1 ≤ coord shape i := sides _ (by simp [coord, axis])
    rw [coord_ones axis]; unfold IsFactor; omega⟩

/-- A port that would lead off the end leads nowhere. -/
def pathNeighbour (x port m : Int) : Int :=
  x + 1 - 2 * port + (if x + 1 - 2 * port < 0 then 1 else 0) - if x + 1 - 2 * port ≥ m then 1 else 0

theorem mesh_links : AlongAxes shape (Link (mesh_neighbour · · shape) (List.replicate shape.length 1)) fun i x y =>
    ∃ port, (0 ≤ port ∧ port < 2 * coord (List.replicate shape.length 1) i) ∧ pathNeighbour x port (coord shape i) = y :=
  alongAxes_of_ports (fun i x port => pathNeighbour x port (coord shape i)) (by simp)
    (fun i axis => by simp [coord_ones axis]) fun a grid i axis port inside => by
    rw [coord_ones axis] at inside
    simp only [mesh_neighbour, path_neighbour, total_ones (Nat.le_of_lt axis), show (2 * (i : Int) + port) / 2 = i by omega,
      show (2 * (i : Int) + port) % 2 = port by omega, item_eq axis, item_eq (grid.1 ▸ axis), replace_eq (grid.1 ▸ axis)]
    rfl

theorem mesh_hops (net : IsHypercycle shape (List.replicate shape.length 1)) :
    let reach := List.replicate shape.length 1
    HopsAreLinks shape (Link (mesh_neighbour · · shape) reach) (onOneVc (line · · reach)) 1 :=
  (line_corrects net).hopsAreLinks mesh_links fun i axis x t hx ht away => by
    simp only [coord_ones axis, pathNeighbour, lineStep, OnAxis] at hx ht ⊢
    exact ⟨⟨if x < t then 0 else 1, by omega, by omega⟩, by omega⟩

theorem mesh_shortest (net : IsHypercycle shape (List.replicate shape.length 1)) :
    let reach := List.replicate shape.length 1
    RoutesAreShortest shape (Link (mesh_neighbour · · shape) reach) (onOneVc (line · · reach)) :=
  (line_corrects net).routesAreShortest mesh_links (by simp)
    (fun i axis x t _ _ _ => by simp only [coord_ones axis, lineStep]; omega)
    fun i axis x y t hx _ ⟨port, inside, leads⟩ => by
      simp only [coord_ones axis, pathNeighbour, OnAxis] at hx inside leads ⊢; omega

end Hypercycle
