import HexCell.Code

/-!
# The linear array of the hex-cell has dilation, congestion and expansion 1, at every depth

Qatawneh, "New Efficient Algorithm for Mapping Linear Array into Hex-Cell Network".
The statements speak only of the functions printed from `algorithms/hex_cell/`. A node is (level, position).
-/
namespace HexCell
open Printed.HexCell

/-- A port of `a` leads to `b`, in the hex-cell of depth `d`. -/
def Linked (d : Int) (a b : Int × Int) : Prop :=
  a ≠ b ∧ ∃ count port, ports = some count ∧ 0 ≤ port ∧ port < count ∧ neighbour a port d = some b

/-- The linear array has as many nodes as the hex-cell of depth `d`, and its node `i` is placed on `node`. -/
def Lands (d i : Int) (node : Int × Int) : Prop :=
  ∃ n, size d = some n ∧ 0 ≤ i ∧ i < n ∧ place_path 0 i n d = some node

variable {d n i j : Int} {a b x y : Int × Int}

theorem Place.lands {level position : Int} (place : Place d i level position) : Lands d i (level, position) :=
  ⟨_, size_eq d, place.index_within.1, place.index_within.2, by simp [place_path, place.array_node_eq]⟩

theorem Lands.place (deep : 1 ≤ d) (lands : Lands d i a) : Place d i a.1 a.2 := by
  obtain ⟨n, sized, low, high, placed⟩ := lands
  obtain rfl : 6 * (d * d) = n := by simpa [size_eq] using sized
  obtain ⟨level, position, place⟩ := exists_place deep ⟨low, high⟩
  obtain rfl : (level, position) = a := by simpa [place_path, place.array_node_eq] using placed
  exact place

/-- Each node of the array is placed, with no exception raised, on a node of the hex-cell. -/
theorem array_lands_on_nodes (deep : 1 ≤ d) (sized : size d = some n) (within : 0 ≤ i ∧ i < n) :
    ∃ node, Lands d i node ∧ is_node node d = some true := by
  obtain rfl : 6 * (d * d) = n := by simpa [size_eq] using sized
  obtain ⟨level, position, place⟩ := exists_place deep within
  exact ⟨_, place.lands, is_node_iff.2 ⟨place.level_within, place.position_within⟩⟩

/-- No two nodes of the array are placed on the same node. -/
theorem array_is_one_to_one (deep : 1 ≤ d) (one : Lands d i a) (other : Lands d j a) : i = j :=
  (one.place deep).index_eq.trans (other.place deep).index_eq.symm

/-- Expansion 1: every node of the hex-cell is used. -/
theorem array_is_onto (node : is_node a d = some true) : ∃ i, Lands d i a :=
  have ⟨level_within, position_within⟩ := is_node_iff.1 node
  ⟨_, Place.lands ⟨level_within, position_within, rfl⟩⟩

/-- Dilation 1: consecutive nodes of the array are linked, both ways. -/
theorem array_has_dilation_one (deep : 1 ≤ d) (here : Lands d i a) (there : Lands d (i + 1) b) :
    Linked d a b ∧ Linked d b a := by
  obtain ⟨level, position⟩ := a
  have place : Place d i level position := here.place deep
  have following := there.place deep
  have only {l p} (next : Place d (i + 1) l p) : b = (l, p) :=
    Option.some.inj (following.array_node_eq.symm.trans next.array_node_eq)
  have ⟨_, _, _⟩ := place
  rcases place.next following.index_within.2 with next | ⟨rfl, next⟩ <;> obtain rfl := only next <;>
    obtain ⟨_, _, _⟩ := next
  · exact ⟨⟨by grind, 3, 0, rfl, by omega, by omega, clockwise (by omega) (by omega)⟩,
      ⟨by grind, 3, 1, rfl, by omega, by omega, anticlockwise (by omega) (by omega)⟩⟩
  · exact ⟨⟨by grind, 3, 2, rfl, by omega, by omega, inwards (by omega)⟩,
      ⟨by grind, 3, 2, rfl, by omega, by omega, outwards (by omega) (by omega)⟩⟩

/-- Congestion 1: no two links of the array lie on the same link of the hex-cell, in either direction. -/
theorem array_has_congestion_one (deep : 1 ≤ d) (one : Lands d i a ∧ Lands d (i + 1) b)
    (other : Lands d j x ∧ Lands d (j + 1) y) (same : (a, b) = (x, y) ∨ (a, b) = (y, x)) : i = j := by
  rcases same with ⟨⟨⟩⟩ | ⟨⟨⟩⟩
  · exact array_is_one_to_one deep one.1 other.1
  · have := array_is_one_to_one deep one.1 other.2
    have := array_is_one_to_one deep one.2 other.1
    omega

/-- The paper's double loop, with the inner one bounded by its own level, lists this very array. -/
theorem array_is_the_papers_loop (deep : 1 ≤ d) :
    ∃ visited, visit_levels d false = some visited ∧ size d = some (visited.length : Int) ∧
      ∀ (i : Nat) node, visited[i]? = some node → Lands d i node :=
  have ⟨visited, listed, length, begins⟩ := visit_levels_eq deep
  ⟨visited, listed, length ▸ size_eq d, fun i node found => (begins i node found).lands⟩

/-- The paper's example: at depth 3 the array leaves the outer level after 30 nodes. -/
example : Lands 3 29 (3, 30) ∧ Lands 3 30 (2, 1) :=
  ⟨Place.lands ⟨by omega, by omega, by omega⟩, Place.lands ⟨by omega, by omega, by omega⟩⟩

end HexCell
