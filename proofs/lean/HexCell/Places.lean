/-!
# The places of the linear array, as arithmetic

Level X has 6(2X − 1) nodes, so the levels up to X have 6X² in all. The array starts on the outermost level.
-/
namespace HexCell

/-- In the array of depth `d`, this index belongs to this position on this level. -/
structure Place (d index level position : Int) : Prop where
  level_within : 1 ≤ level ∧ level ≤ d
  position_within : 1 ≤ position ∧ position ≤ 6 * (2 * level - 1)
  index_eq : index = 6 * (d * d) - 6 * (level * level) + position - 1

variable {d index level position : Int}

/-- The one fact here that is not linear. -/
theorem square_le {a b : Int} (positive : 0 ≤ a) (le : a ≤ b) : a * a ≤ b * b :=
  Int.mul_le_mul le le positive (by omega)

theorem Place.index_within (place : Place d index level position) : 0 ≤ index ∧ index < 6 * (d * d) := by
  obtain ⟨_, _, _⟩ := place
  have := @square_le level d
  have := @square_le 0 (level - 1)
  grind

/-- The level is one more than the square root, rounded down, of a sixth of the number of later places. -/
theorem Place.level_eq (place : Place d index level position) {root : Int} (positive : 0 ≤ root)
    (below : root * root ≤ (6 * (d * d) - 1 - index) / 6)
    (above : (6 * (d * d) - 1 - index) / 6 < (root + 1) * (root + 1)) : level = root + 1 := by
  obtain ⟨_, _, _⟩ := place
  have := @square_le level root
  have := @square_le (root + 1) (level - 1)
  grind

/-- The next place is the next position, or else the first one on the level inside. -/
theorem Place.next (place : Place d index level position) (more : index + 1 < 6 * (d * d)) :
    Place d (index + 1) level (position + 1) ∨
      position = 6 * (2 * level - 1) ∧ Place d (index + 1) (level - 1) 1 := by
  obtain ⟨_, _, _⟩ := place
  by_cases last : position = 6 * (2 * level - 1)
  · have : level ≠ 1 := by rintro rfl; omega
    exact .inr ⟨last, by omega, by omega, by grind⟩
  · exact .inl ⟨by omega, by omega, by omega⟩

theorem exists_place (deep : 1 ≤ d) (within : 0 ≤ index ∧ index < 6 * (d * d)) :
    ∃ level position, Place d index level position := by
  obtain ⟨n, rfl⟩ := Int.eq_ofNat_of_zero_le within.1
  induction n with
  | zero => exact ⟨d, 1, by omega, by omega, by omega⟩
  | succ n earlier =>
    obtain ⟨level, position, place⟩ := earlier (by omega)
    rcases place.next (by omega) with next | ⟨_, next⟩ <;> exact ⟨_, _, next⟩

end HexCell
