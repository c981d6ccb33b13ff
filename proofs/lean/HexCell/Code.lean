import HexCell.Places
import Printed.HexCell

/-! # What the printed functions return at the places of the array -/
namespace HexCell
open Printed.HexCell

variable {d index level position : Int}

theorem size_eq (d : Int) : size d = some (6 * (d * d)) := by simp [size, Int.mul_assoc]

theorem is_node_iff : is_node (level, position) d = some true ↔
    (1 ≤ level ∧ level ≤ d) ∧ 1 ≤ position ∧ position ≤ 6 * (2 * level - 1) := by
  simp [is_node, ring_size]
  grind

theorem Place.array_node_eq (place : Place d index level position) :
    array_node index d = some (level, position) := by
  have within := place.index_within
  obtain ⟨sixth, sixth_eq⟩ := Int.eq_ofNat_of_zero_le (a := (6 * (d * d) - 1 - index) / 6) (by omega)
  have root : level = sixth.sqrt + 1 := place.level_eq (by omega)
    (by rw [sixth_eq]; exact_mod_cast Nat.sqrt_le sixth)
    (by rw [sixth_eq]; exact_mod_cast Nat.lt_succ_sqrt sixth)
  have := place.index_eq
  simp [array_node, size_eq, sixth_eq, ← root]
  omega

/-! ## Links -/

theorem clockwise (first : 1 ≤ position) (more : position < 6 * (2 * level - 1)) :
    neighbour (level, position) 0 d = some (level, position + 1) := by
  simp [neighbour, _round_ring, _only, ring_size]
  grind

theorem anticlockwise (first : 1 ≤ position) (more : position < 6 * (2 * level - 1)) :
    neighbour (level, position + 1) 1 d = some (level, position) := by
  simp [neighbour, _round_ring, _only, ring_size]
  grind

/-- The last position and the first lie on the last side, as its last node but one and its last node. -/
theorem on_last_side {offset : Int} (within : 0 ≤ offset ∧ offset < 2 * level - 1)
    (along : position - 2 + (if position = 1 then 6 * (2 * level - 1) else 0) = 5 * (2 * level - 1) + offset) :
    side_and_offset (level, position) = some (5, offset) := by
  have rounds := @Py.forIn_range (Int × Int)
    (state := fun side => (side, (5 - side) * (2 * level - 1) + offset)) (n := 5)
  simp only [side_and_offset, ring_size, _only, Option.pure_def, Option.bind_eq_bind, Option.bind_some]
  erw [rounds]
  · simp
  · grind
  · intro side _
    have : side = 0 ∨ side = 1 ∨ side = 2 ∨ side = 3 ∨ side = 4 := by omega
    rcases this with rfl | rfl | rfl | rfl | rfl <;> simp <;> grind

theorem inwards (outer : 2 ≤ level) : neighbour (level, 6 * (2 * level - 1)) 2 d = some (level - 1, 1) := by
  have side := @on_last_side level (6 * (2 * level - 1)) (2 * level - 3) (by omega) (by omega)
  have odd : (2 * level - 3) % 2 = 1 := by omega
  simp [neighbour, side, odd, _round_ring, _only, ring_size]
  grind

theorem outwards (outer : 2 ≤ level) (within : level ≤ d) :
    neighbour (level - 1, 1) 2 d = some (level, 6 * (2 * level - 1)) := by
  have side := @on_last_side (level - 1) 1 (2 * level - 4) (by omega) (by omega)
  have even : (2 * level - 4) % 2 = 0 := by omega
  have inner : level - 1 < d := by omega
  simp [neighbour, side, even, inner, _round_ring, _only, ring_size]
  grind

/-! ## The paper's double loop -/

/-- The list holds the first places of the array, in order. -/
def Begins (d : Int) (visited : List (Int × Int)) : Prop :=
  ∀ (index : Nat) node, visited[index]? = some node → Place d index node.1 node.2

theorem forIn_appends {α β : Type} (f : α → β) (items : List α) (start : List β) :
    (forIn items start fun item list => some (.yield (list ++ [f item]))) = some (start ++ items.map f) := by
  induction items generalizing start <;> simp [*]

theorem Begins.one_more_level {visited : List (Int × Int)} (begins : Begins d visited)
    (within : 1 ≤ level ∧ level ≤ d) (length : visited.length = 6 * (d * d) - 6 * (level * level)) :
    Begins d (visited ++ (Py.range (6 * (2 * level - 1))).map fun step => (level, 1 + step)) := by
  intro index node found
  rw [List.getElem?_append] at found
  split at found
  · exact begins index node found
  · obtain ⟨short, rfl⟩ := List.getElem?_eq_some_iff.1 found
    rw [List.length_map, Py.length_range] at short
    simp only [Py.range, List.getElem_map, List.getElem_range]
    exact ⟨within, by omega, by omega⟩

theorem visit_levels_eq (deep : 1 ≤ d) :
    ∃ visited, visit_levels d false = some visited ∧ visited.length = 6 * (d * d) ∧ Begins d visited := by
  obtain ⟨depth, rfl⟩ := Int.eq_ofNat_of_zero_le (a := d) (by omega)
  simp [visit_levels, ring_size, Py.rangeBy_neg_one, Py.rangeBy_one, forIn_appends]
  refine Py.forIn_range_invariant depth (fun done visited => Begins depth visited ∧
    (visited.length : Int) = 6 * (depth * depth) - 6 * ((depth - done) * (depth - done))) _ ?_ ?_ ?_
  · simp [Begins]
  · intro done _ visited ⟨begins, length⟩
    refine .inl ⟨_, rfl, begins.one_more_level (by omega) length, ?_⟩
    simp
    grind
  · intro visited ⟨begins, length⟩
    exact ⟨by simpa using length, begins⟩

end HexCell
