/-!
# Words, bit by bit

Gray codes, the masks that the map uses, and the links of the crossed cube, on natural numbers.
`Bridge.lean` shows that the printed Python functions compute these.
-/
namespace CrossedCube
open Nat

theorem bit_below {x n i : Nat} (h : x < 2 ^ n) (set : x.testBit i = true) : i < n :=
  (Nat.pow_lt_pow_iff_right (by decide)).mp (Nat.lt_of_le_of_lt (ge_two_pow_of_testBit set) h)

theorem lt_of_bits_below {x n : Nat} (h : ∀ i, x.testBit i = true → i < n) : x < 2 ^ n :=
  lt_pow_two_of_testBit x fun i _ => by grind

/-! ## Gray codes -/

def gray (x : Nat) : Nat := x ^^^ x >>> 1

theorem gray_bit (x i : Nat) : (gray x).testBit i = (x.testBit i ^^ x.testBit (i + 1)) := by
  simp only [gray, testBit_xor, testBit_shiftRight, Nat.add_comm]

theorem gray_xor (x y : Nat) : gray (x ^^^ y) = gray x ^^^ gray y := by
  simp only [gray, shiftRight_xor_distrib]; ac_rfl

theorem gray_lt {x n : Nat} (h : x < 2 ^ n) : gray x < 2 ^ n :=
  xor_lt_two_pow h (Nat.lt_of_le_of_lt (shiftRight_le ..) h)

theorem eq_of_xor_eq_zero {x y : Nat} (h : x ^^^ y = 0) : x = y :=
  eq_of_testBit_eq fun i => by simpa using congrArg (testBit · i) h

theorem gray_injective {x y : Nat} (h : gray x = gray y) : x = y := by
  have zero : gray (x ^^^ y) = 0 := by rw [gray_xor, h, Nat.xor_self]
  have halves := eq_of_xor_eq_zero zero
  exact eq_of_xor_eq_zero (by omega)

/-- Adding 1 to `x` carries up to bit `j`. -/
def CarriesTo (x j : Nat) : Prop := ∃ q, x + 1 = 2 ^ j * (2 * q + 1)

theorem carries (x : Nat) : ∃ j, CarriesTo x j := by
  induction x using Nat.strongRecOn with | _ x ih
  by_cases even : x % 2 = 0
  · exact ⟨0, x / 2, by omega⟩
  · obtain ⟨j, q, h⟩ := ih (x / 2) (by omega)
    exact ⟨j + 1, q, by rw [Nat.pow_succ', Nat.mul_assoc]; omega⟩

theorem CarriesTo.lt {x j width : Nat} (h : CarriesTo x j) (inside : x + 1 < 2 ^ width) : j < width := by
  obtain ⟨q, h⟩ := h
  have : 2 ^ j ≤ x + 1 := h ▸ Nat.le_mul_of_pos_right _ (by omega)
  exact (Nat.pow_lt_pow_iff_right (by decide : 1 < 2)).mp (by omega)

/-- A step flips one bit of the Gray code. Below that bit, only the next is set. -/
theorem CarriesTo.gray_step {x j : Nat} (h : CarriesTo x j) :
    gray (x + 1) = gray x ^^^ 2 ^ j ∧ ∀ i < j, (gray x).testBit i = decide (i + 1 = j) := by
  obtain ⟨q, h⟩ := h
  have := Nat.two_pow_pos j
  have after : x + 1 = 2 ^ (j + 1) * q + 2 ^ j := by grind
  have before : x = 2 ^ (j + 1) * q + (2 ^ j - 1) := by omega
  have new (i) := testBit_two_pow_mul_add q (b := 2 ^ j) (i := j + 1) (by omega) i
  have old (i) := testBit_two_pow_mul_add q (b := 2 ^ j - 1) (i := j + 1) (by omega) i
  simp only [← after, ← before, testBit_two_pow, testBit_two_pow_sub_one] at new old
  clear h after before this
  refine ⟨eq_of_testBit_eq fun i => ?_, fun i _ => ?_⟩ <;>
    simp only [gray_bit, testBit_xor, testBit_two_pow, new, old] <;> clear new old <;> grind

theorem gray_last (j : Nat) : gray (2 ^ (j + 1) - 1) = 2 ^ j :=
  eq_of_testBit_eq fun i => by simp only [gray_bit, testBit_two_pow_sub_one, testBit_two_pow]; grind

/-! ## Masks -/

def oddBits (n : Nat) : Nat := 2 <<< (2 * (n / 2)) / 3

theorem oddBits_bit (n i : Nat) : (oddBits n).testBit i = decide (i % 2 = 1 ∧ i < n) := by
  have remainder (p : Nat) : 2 * 2 ^ (2 * p) % 3 = 2 := by
    induction p with
    | zero => rfl
    | succ p ih => rw [Nat.mul_succ 2 p, Nat.pow_add]; omega
  have pairs (p : Nat) : (2 * 2 ^ (2 * p) / 3).testBit i = decide (i % 2 = 1 ∧ i < 2 * p) := by
    induction p generalizing i with
    | zero => simp
    | succ p ih =>
      have : 2 * 2 ^ (2 * (p + 1)) / 3 = 2 ^ 2 * (2 * 2 ^ (2 * p) / 3) + 2 ^ 1 := by
        have := remainder p
        rw [Nat.mul_succ 2 p, Nat.pow_add]; omega
      rw [this, testBit_two_pow_mul_add _ (by decide), ih, testBit_two_pow]
      split <;> simp only [decide_eq_decide] <;> omega
  rw [oddBits, shiftLeft_eq, pairs, decide_eq_decide]; omega

/-- Each of the lowest `pairs` bits, moved from `i` to `2 * i`. -/
def spread (word : Nat) : (pairs : Nat) → Nat
  | 0 => 0
  | i + 1 => spread word i ||| (word >>> i &&& 1) <<< (2 * i)

theorem lowest_bit_moved (word to i : Nat) :
    ((word &&& 1) <<< to).testBit i = (decide (i = to) && word.testBit 0) := by
  simp only [testBit_shiftLeft, testBit_and, show ∀ i, testBit 1 i = decide (0 = i) from @testBit_two_pow 0]
  generalize word.testBit = bit
  grind

theorem spread_bit (word pairs i : Nat) :
    (spread word pairs).testBit i = (decide (i % 2 = 0 ∧ i / 2 < pairs) && word.testBit (i / 2)) := by
  induction pairs with
  | zero => simp [spread]
  | succ p ih =>
    simp only [spread, testBit_or, ih, lowest_bit_moved, testBit_shiftRight]
    clear ih; generalize word.testBit = bit
    grind

/-- After `k` doublings, bit `j` is the parity of the `2 ^ k` bits above `j`. -/
def parityAbove (word : Nat) : (doublings : Nat) → Nat
  | 0 => word >>> 1
  | k + 1 => parityAbove word k ^^^ parityAbove word k >>> 2 ^ k

theorem gray_parityAbove (word k : Nat) : gray (parityAbove word k) = (word ^^^ word >>> 2 ^ k) >>> 1 := by
  have shift (x k : Nat) : gray (x >>> k) = gray x >>> k := by
    simp only [gray, shiftRight_xor_distrib, ← shiftRight_add, Nat.add_comm]
  induction k with
  | zero => rw [parityAbove, shift]; rfl
  | succ k ih =>
    rw [parityAbove, gray_xor, shift, ih, Nat.pow_succ, Nat.mul_two]
    refine eq_of_testBit_eq fun i => ?_
    simp only [testBit_xor, testBit_shiftRight, Nat.add_assoc, Nat.add_left_comm 1]
    simp

/-- The number of bits of `n`. -/
def bitLength (n : Nat) : Nat := if n = 0 then 0 else n.log2 + 1

/-- Bit `j` is the parity of the bits above `j` in an `n`-bit word. -/
def parity (word n : Nat) : Nat := parityAbove word (bitLength n)

theorem gray_parity {word n : Nat} (h : word < 2 ^ n) : gray (parity word n) = word >>> 1 := by
  have enough : n < 2 ^ bitLength n := by
    unfold bitLength; split
    · omega
    · exact lt_log2_self
  rw [parity, gray_parityAbove, shiftRight_eq_zero word _ (Nat.lt_trans h (Nat.pow_lt_pow_right (by decide) enough)),
    Nat.xor_zero]

/-- Flipping a bit flips the parity below that bit. -/
theorem parity_flip {word n d : Nat} (h : word < 2 ^ n) (port : d < n) :
    parity (word ^^^ 2 ^ d) n = parity word n ^^^ (2 ^ d - 1) := by
  apply gray_injective
  rw [gray_xor, gray_parity h, gray_parity (xor_lt_two_pow h (Nat.pow_lt_pow_right (by decide) port)),
    shiftRight_xor_distrib]
  congr 1
  cases d with
  | zero => rfl
  | succ d => rw [gray_last]; omega

/-! ## Links -/

def hop (n port node : Nat) : Nat := node ^^^ 2 ^ port ^^^ (node <<< 1 &&& (oddBits n &&& (2 ^ port - 1)))

theorem hop_bit (n d u i : Nat) : (hop n d u).testBit i =
    (u.testBit i ^^ decide (d = i) ^^ (decide (i % 2 = 1 ∧ i < n ∧ i < d) && u.testBit (i - 1))) := by
  simp only [hop, testBit_xor, testBit_and, testBit_shiftLeft, testBit_two_pow, testBit_two_pow_sub_one, oddBits_bit]
  generalize u.testBit = bit
  grind

theorem hop_hop (n d u : Nat) : hop n d (hop n d u) = u :=
  eq_of_testBit_eq fun i => by
    by_cases twists : i % 2 = 1 ∧ i < n ∧ i < d
    · simp [hop_bit, twists, show ¬(i - 1) % 2 = 1 by omega, show d ≠ i by omega, show d ≠ i - 1 by omega]
    · simp only [hop_bit, twists]; simp

def Linked (n u v : Nat) : Prop := ∃ port < n, hop n port u = v

theorem Linked.symm {n u v : Nat} : Linked n u v → Linked n v u
  | ⟨port, exists_, leads⟩ => ⟨port, exists_, leads ▸ hop_hop ..⟩

end CrossedCube
