import Printed.Hypercycle
import Hypercycle.Product

/-! # The printed code raises nothing on a hypercycle, and computes the functions of Factor.lean and Product.lean -/
namespace Hypercycle

open Printed.Hypercycle hiding wrap way

variable {shape reach a dst : List Int} {i : Nat} {x t m ρ port : Int}

/-! ## One factor -/

theorem wrap_eq (side : 0 < m) : Printed.Hypercycle.wrap x m = some (wrap x m) := by
  simp only [Printed.Hypercycle.wrap, wrap]
  repeat' split
  all_goals simp <;> omega

theorem factor_neighbour_eq (side : 0 < m) : factor_neighbour x port m = some (factorNeighbour x port m) := by
  rcases Int.emod_two_eq port with parity | parity <;> simp [factor_neighbour, factorNeighbour, wrap_eq side, parity]
  congr 1; omega

/-- The tie-breaks `plus`, `parity` and `nowrap` are 1, 2 and 3. The default, `block`, is 0. -/
def tieBreak (tie m ρ : Int) (x : Int) : Bool :=
  if tie = 1 then true else if tie = 2 then x % 2 = 0 else if tie = 3 then 2 * x < m else x % (2 * ρ) < ρ

theorem tie_goes_up_eq (tie : Int) (positive : 1 ≤ ρ) : tie_goes_up x m ρ tie = some (tieBreak tie m ρ x) := by
  simp only [tie_goes_up, tieBreak, Py.mod_of_pos (show 0 < 2 * ρ by omega)]
  repeat' split
  all_goals rfl

theorem way_eq (tie : Int) (positive : 1 ≤ ρ) (side : 0 < m) :
    Printed.Hypercycle.way x t m ρ tie = some (way (tieBreak tie m ρ) x t m) := by
  simp only [Printed.Hypercycle.way, way, wrap_eq side, tie_goes_up_eq tie positive]
  by_cases near : 2 * wrap (t - x) m < m <;> by_cases opposite : 2 * wrap (t - x) m = m <;>
    cases tieBreak tie m ρ x <;> simp [near, opposite]

theorem greedy_step_eq (tie order : Int) (positive : 1 ≤ ρ) (side : 0 < m) :
    greedy_step x t m ρ tie order = some (step (tieBreak tie m ρ) order x t m ρ) := by
  simp only [greedy_step, way_eq tie positive side, step, hopLength]
  generalize way (tieBreak tie m ρ) x t m = w
  have := Int.emod_nonneg (Py.abs w - 1) (show ρ ≠ 0 by omega)
  by_cases longFirst : order = 0 <;> by_cases up : 0 ≤ w <;>
    simp [longFirst, up, short_hop, clamp, wrap_eq side, Py.mod_of_pos (show 0 < ρ by omega), Py.abs,
      ← Int.not_le (a := 0) (b := w)] at this ⊢ <;>
    congr 1 <;> omega

theorem dateline_vc_eq (tie : Int) (positive : 1 ≤ ρ) (side : 0 < m) :
    dateline_vc x t m ρ tie = some (datelineVc (tieBreak tie m ρ) x t m) := by
  simp [dateline_vc, way_eq tie positive side, crosses_dateline, datelineVc]
  omega

/-! ## Tuples of any length -/

theorem item_eq (inside : i < a.length) : Py.item a i = some (coord a i) := by
  simp [coord, List.getElem?_eq_getElem inside]

theorem replace_eq (inside : i < a.length) : replace a i x = some (a.set i x) := by
  simp [replace, inside]

/-- A loop over `range(n)` that leaves in round `k`. -/
theorem forIn_range_leaves {σ : Type} {body : Int → σ → Option (ForInStep σ)} {start : σ} (state : Nat → σ) (last : σ)
    {n k : Nat} (inside : k < n) (first : start = state 0)
    (before : ∀ j < k, body j (state j) = some (.yield (state (j + 1))))
    (leaves : body k (state k) = some (.done last)) : forIn (Py.range n) start body = some last := by
  obtain ⟨_, result, rfl⟩ := Py.forIn_range_invariant (body := body) (start := start) n
    (fun j now => j ≤ k ∧ now = state j) (· = last) ⟨by omega, first⟩
    (by
      rintro j - _ ⟨_, rfl⟩
      by_cases here : j = k
      · exact .inr ⟨_, here ▸ leaves, rfl⟩
      · exact .inl ⟨_, before j (by omega), by omega, rfl⟩)
    (by omega)
  exact result

theorem is_in_grid_eq (length : a.length = shape.length) :
    is_in_grid a shape = some (decide (∀ i < shape.length, 0 ≤ coord a i ∧ coord a i < coord shape i)) := by
  simp only [is_in_grid, Py.len_eq]
  rw [Py.forIn_range (fun n => decide (∀ i < n, 0 ≤ coord a i ∧ coord a i < coord shape i)) _ (by simp)]
  · rfl
  · intro i axis
    simp only [item_eq axis, item_eq (length ▸ axis), Nat.forall_lt_succ_right]
    by_cases earlier : ∀ j < i, 0 ≤ coord a j ∧ coord a j < coord shape j
    · by_cases low : 0 ≤ coord a i <;> simp [eq_true earlier, low]
    · simp only [eq_false earlier]; simp

theorem first_difference_eq (length : a.length = dst.length) (away : a ≠ dst) :
    first_difference a dst = some (firstDifference a dst : Int) := by
  have ⟨inside, differs, before⟩ := firstDifference_spec length away
  generalize firstDifference a dst = k at *
  have items (j) (early : j ≤ k) := And.intro (item_eq (a := a) (i := j) (by omega)) (item_eq (a := dst) (i := j) (by omega))
  simp only [first_difference, Py.len_eq, show (a.length : Int) - 1 = (a.length - 1 : Nat) by omega]
  by_cases last : k = a.length - 1
  · rw [Py.forIn_range (fun _ => (none, ())) _ rfl fun j _ => by simp only [items j (by omega)]; simp [before j (by omega)]]
    simp [last]
  · rw [forIn_range_leaves (k := k) (fun _ => (none, ())) (some (k : Int), ()) (by omega) rfl
      (fun j early => by simp only [items j (by omega)]; simp [before j early])
      (by simp only [items k (by omega)]; simp [differs])]
    rfl

theorem IsHypercycle.reach_nonneg (net : IsHypercycle shape reach) : ∀ j < shape.length, 0 ≤ coord reach j :=
  fun j axis => Int.le_trans (by omega) (net.2 j axis).1

/-- Port `port` of axis `i` comes after all the ports of the axes before it. -/
theorem hypercycle_neighbour_eq (net : IsHypercycle shape reach) (grid : InGrid shape a) (axis : i < shape.length)
    (hport : 0 ≤ port ∧ port < 2 * coord reach i) :
    hypercycle_neighbour a (2 * total (coord reach) i + port) shape reach =
      some (a.set i (factorNeighbour (coord a i) port (coord shape i))) := by
  have side : 0 < coord shape i := by have := grid.2 i axis; omega
  simp only [hypercycle_neighbour, Py.len_eq]
  rw [forIn_range_leaves (fun j => (none, 2 * total (coord reach) i + port - 2 * total (coord reach) j))
    (some (a.set i (factorNeighbour (coord a i) port (coord shape i))), port) axis (by simp [total])]
  · rfl
  · intro j early
    have := total_mono (f := coord reach) (i := j + 1) (n := i) (fun k _ => net.reach_nonneg k (by omega)) early
    simp only [total, item_eq (show j < reach.length by have := net.1; omega), Option.bind_eq_bind, Option.bind_some] at this ⊢
    rw [if_neg (by omega)]
    simp; omega
  · simp only [item_eq (net.1 ▸ axis), item_eq (grid.1 ▸ axis), item_eq axis,
      show 2 * total (coord reach) i + port - 2 * total (coord reach) i = port by omega]
    simp [hport.2, factor_neighbour_eq side, replace_eq (grid.1 ▸ axis)]

/-- What a routing reads on the first axis that differs. -/
theorem on_first_axis (net : IsHypercycle shape reach) (ha : InGrid shape a) (hd : InGrid shape dst) (away : a ≠ dst) :
    let i := firstDifference a dst
    (1 ≤ coord reach i ∧ 0 < coord shape i) ∧ first_difference a dst = some (i : Int) ∧
      Py.item a i = some (coord a i) ∧ Py.item dst i = some (coord dst i) ∧ Py.item shape i = some (coord shape i) ∧
      Py.item reach i = some (coord reach i) ∧ ∀ y, replace a i y = some (a.set i y) := by
  have inside := (firstDifference_spec (ha.1.trans hd.1.symm) away).1
  have axis : firstDifference a dst < shape.length := ha.1 ▸ inside
  exact ⟨⟨(net.2 _ axis).1, by have := ha.2 _ axis; omega⟩, first_difference_eq (ha.1.trans hd.1.symm) away,
    item_eq inside, item_eq (hd.1 ▸ axis), item_eq axis, item_eq (net.1 ▸ axis), fun _ => replace_eq inside⟩

end Hypercycle
