import Kms.Bits

/-! The parts of an address, and what both routings share: they visit the classes in some order, and in each they
mend its column, field 0 first. `wrong` is always the set of bits in which a packet differs from its destination. -/
namespace Kms

/-- From its low end, an address has `t` class bits, `k - t` free bits, and `m` fields of `2 ^ t` bits. -/
structure Cube where
  k : Nat
  m : Nat
  t : Nat
  t_le : t ≤ k

def firstColumn (k t : Nat) : Nat → Nat
  | 0 => 0
  | m + 1 => firstColumn k t m ||| 2 ^ (k + m * 2 ^ t)

theorem testBit_firstColumn (k t m i : Nat) :
    (firstColumn k t m).testBit i ↔ ∃ f < m, k + f * 2 ^ t = i := by
  induction m with
  | zero => simp [firstColumn]
  | succ m ih => simp [firstColumn, ih, Nat.testBit_two_pow, Nat.exists_lt_succ_right]

namespace Cube
variable (c : Cube)

def bits : Nat := c.k + c.m * 2 ^ c.t
def columnOf (i : Nat) : Nat := (i - c.k) % 2 ^ c.t
def fieldOf (i : Nat) : Nat := (i - c.k) / 2 ^ c.t

/-- The node has a link that flips bit `i`. -/
def CanFlip (node i : Nat) : Prop := i < c.k ∨ c.k ≤ i ∧ c.fieldOf i < c.m ∧ c.columnOf i = node % 2 ^ c.t

/-- The wrong bits in the node's own column. -/
def mendable (node wrong : Nat) : Nat := wrong &&& firstColumn c.k c.t c.m <<< (node % 2 ^ c.t)

/-- The class at each place of the order has a turn for each field, and then one for the hop to the next class. -/
def turn (place field : Nat) : Nat := place * (c.m + 1) + field
def turns : Nat := if c.t = 0 then c.m else c.turn (2 ^ c.t) 0

/-- `place` numbers the classes. -/
structure Order (place : Nat → Nat) : Prop where
  place_lt : ∀ a < 2 ^ c.t, place a < 2 ^ c.t
  distinct : ∀ a < 2 ^ c.t, ∀ b < 2 ^ c.t, place a = place b → a = b

/-- No field bit is wrong whose turn comes before that of field `f` at place `p`. -/
def Mended (place : Nat → Nat) (wrong p f : Nat) : Prop :=
  ∀ i, c.k ≤ i → wrong.testBit i → p < place (c.columnOf i) ∨ p = place (c.columnOf i) ∧ f ≤ c.fieldOf i

theorem class_lt (word : Nat) : word % 2 ^ c.t < 2 ^ c.t := Nat.mod_lt _ (Nat.two_pow_pos _)

variable {c} {place : Nat → Nat} {node wrong i p f : Nat}

theorem bit_eq (high : c.k ≤ i) : c.k + c.fieldOf i * 2 ^ c.t + c.columnOf i = i := by
  have := Nat.div_add_mod' (i - c.k) (2 ^ c.t)
  simp only [fieldOf, columnOf]
  omega

theorem fieldOf_lt (high : c.k ≤ i) : c.fieldOf i < c.m ↔ i < c.bits := by
  rw [fieldOf, Nat.div_lt_iff_lt_mul (Nat.two_pow_pos _), bits]
  omega

theorem CanFlip.lt (h : c.CanFlip node i) : i < c.bits := by
  rcases h with low | ⟨high, field, -⟩
  · exact Nat.lt_add_right _ low
  · exact (fieldOf_lt high).1 field

theorem testBit_mendable : (c.mendable node wrong).testBit i ↔
    wrong.testBit i ∧ c.k ≤ i ∧ c.fieldOf i < c.m ∧ c.columnOf i = node % 2 ^ c.t := by
  simp only [mendable, Nat.testBit_and, Nat.testBit_shiftLeft, Bool.and_eq_true, decide_eq_true_eq,
    testBit_firstColumn]
  have own := c.class_lt node
  generalize node % 2 ^ c.t = a at *
  refine and_congr_right fun _ => ⟨fun ⟨_, f, _, _⟩ => ?_, fun ⟨high, field, column⟩ => ?_⟩
  · have split : i - c.k = a + f * 2 ^ c.t := by omega
    rw [fieldOf, columnOf, split, Nat.add_mul_div_right _ _ (Nat.two_pow_pos _), Nat.add_mul_mod_self_right,
      Nat.div_eq_of_lt own, Nat.mod_eq_of_lt own]
    omega
  · have := bit_eq high
    exact ⟨by omega, _, field, by omega⟩

theorem turn_le (h : f ≤ i) : c.turn p f ≤ c.turn p i := Nat.add_le_add_left h _

theorem turn_succ : c.turn p (f + 1) = c.turn p f + 1 := rfl

theorem turn_next : c.turn (p + 1) 0 = c.turn p c.m + 1 := by simp [turn, Nat.succ_mul]; omega

theorem turn_lt (hp : p < 2 ^ c.t) (hf : f ≤ c.m) (used : 0 < c.t ∨ f < c.m) : c.turn p f < c.turns := by
  have := Nat.mul_le_mul_right (c.m + 1) hp
  unfold turns turn
  split
  · simp_all
  · rw [Nat.succ_mul] at this; omega

theorem turn_le_turns (hp : p < 2 ^ c.t) (hf : f ≤ c.m) : c.turn p f ≤ c.turns := by
  by_cases zero : c.t = 0
  · simp_all [turns, turn]
  · exact Nat.le_of_lt (turn_lt hp hf (by omega))

theorem mended_at_first : c.Mended place wrong 0 0 := fun _ _ _ => by omega

/-- Mending the lowest wrong bit of the column keeps to the schedule. -/
theorem Mended.mend (order : c.Order place) (mended : c.Mended place wrong (place (node % 2 ^ c.t)) f)
    (some : c.mendable node wrong ≠ 0) (lowest_eq : lowest (c.mendable node wrong) = i) :
    c.k ≤ i ∧ c.CanFlip node i ∧ f ≤ c.fieldOf i ∧ c.fieldOf i < c.m ∧
      c.Mended place (wrong ^^^ 2 ^ i) (place (node % 2 ^ c.t)) (c.fieldOf i + 1) := by
  obtain ⟨set, high, field, column⟩ := testBit_mendable.1 (lowest_eq ▸ lowest_set some)
  refine ⟨high, .inr ⟨high, field, column⟩, ?_, field, fun j high' set' => ?_⟩
  · have := mended i high set
    rw [column] at this
    omega
  have ⟨ne, was⟩ : i ≠ j ∧ wrong.testBit j := by rw [testBit_flip] at set'; grind
  refine (mended j high' was).imp_right fun ⟨same, _⟩ => ⟨same, Nat.lt_of_not_le fun early => ?_⟩
  have column' : node % 2 ^ c.t = c.columnOf j := order.distinct _ (c.class_lt _) _ (c.class_lt _) same
  have := lowest_le (testBit_mendable.2 ⟨was, high', by omega, column'.symm⟩)
  have := Nat.mul_le_mul_right (2 ^ c.t) early
  have := bit_eq high
  have := bit_eq high'
  omega

/-- With its column mended, the packet can leave the class. -/
theorem Mended.leave (order : c.Order place) (mended : c.Mended place wrong (place (node % 2 ^ c.t)) f)
    (small : wrong < 2 ^ c.bits) (none : c.mendable node wrong = 0) :
    c.Mended place wrong (place (node % 2 ^ c.t) + 1) 0 := fun i high set => by
  rcases mended i high set with later | ⟨same, -⟩
  · omega
  have column : node % 2 ^ c.t = c.columnOf i := order.distinct _ (c.class_lt _) _ (c.class_lt _) same
  simpa [none] using testBit_mendable.2 ⟨set, high, (fieldOf_lt high).2 (bit_lt small set), column.symm⟩

theorem Mended.flip (mended : c.Mended place wrong p f) (low : i < c.k) : c.Mended place (wrong ^^^ 2 ^ i) p f :=
  fun j high set => mended j high (by rw [testBit_flip] at set; grind)

/-- After the last class, every field is right. -/
theorem Mended.all (order : c.Order place) (mended : c.Mended place wrong (2 ^ c.t) 0) : wrong < 2 ^ c.k :=
  lt_of_bits fun i set => Nat.lt_of_not_le fun high => by
    have := order.place_lt (c.columnOf i) (c.class_lt _)
    have := mended i high set
    omega

theorem mendable_eq_zero (small : wrong < 2 ^ c.k) : c.mendable node wrong = 0 :=
  Classical.byContradiction fun some => by
    obtain ⟨set, high, -⟩ := testBit_mendable.1 (lowest_set some)
    have := bit_lt small set
    omega

end Cube
end Kms
