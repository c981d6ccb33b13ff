import CrossedCube.Grid
/-!
# The dynamic programme gives the closed form

Before the round for bit `j` of an axis, the table has every `2 ^ (j + 1)`-th node of each path along that
axis. The round puts in the nodes halfway between.
-/
namespace CrossedCube
open Nat

/-! ## Rounds -/

/-- After each entry, put where `step` leads from it. -/
def doubled (step : Nat → Nat) (table : List Nat) : List Nat := table.flatMap fun u => [u, step u]

/-- The rounds for bits `j - 1`, .., 0. -/
def rounds (step : Nat → Nat → Nat) : (j : Nat) → List Nat → List Nat
  | 0, table => table
  | j + 1, table => rounds step j (doubled (step j) table)

theorem doubled_get (step : Nat → Nat) (table : List Nat) (p : Nat) :
    (doubled step table)[2 * p]? = table[p]? ∧ (doubled step table)[2 * p + 1]? = table[p]?.map step := by
  induction table generalizing p with
  | nil => simp [doubled]
  | cons u table ih =>
    cases p with
    | zero => simp [doubled]
    | succ p => simpa [doubled, Nat.mul_succ] using ih p

theorem rounds_length (step : Nat → Nat → Nat) (j : Nat) (table : List Nat) :
    (rounds step j table).length = table.length * 2 ^ j := by
  induction j generalizing table with
  | zero => simp [rounds]
  | succ j ih =>
    have : (doubled (step j) table).length = table.length * 2 := by
      induction table <;> grind [doubled]
    rw [rounds, ih, this, Nat.pow_succ', Nat.mul_assoc]

/-- If each round leads halfway along its part of a path, the rounds fill in the whole path. -/
theorem rounds_get {step : Nat → Nat → Nat} (path : Nat → Nat) {width : Nat}
    (halves : ∀ j q, 2 ^ j * (2 * q + 2) ≤ 2 ^ width → step j (path (2 ^ j * (2 * q))) = path (2 ^ j * (2 * q + 1)))
    {table : List Nat} {p x : Nat} (start : table[p]? = some (path 0)) (inside : x < 2 ^ width) :
    (rounds step width table)[p * 2 ^ width + x]? = some (path x) := by
  suffices part : ∀ j table p q x, 2 ^ j * (q + 1) ≤ 2 ^ width → table[p]? = some (path (2 ^ j * q)) → x < 2 ^ j →
      (rounds step j table)[p * 2 ^ j + x]? = some (path (2 ^ j * q + x)) by
    simpa using part width table p 0 x (by omega) start inside
  clear start inside
  intro j
  induction j with
  | zero => intro table p q x _ start low; simpa [rounds, show x = 0 by omega] using start
  | succ j ih =>
    intro table p q x room start low
    rw [Nat.pow_succ, Nat.mul_assoc] at room start
    obtain ⟨first, second⟩ := doubled_get (step j) table p
    rw [start] at first second
    rw [Option.map_some, halves j q room] at second
    by_cases half : x < 2 ^ j
    · have := ih _ _ (2 * q) x (Nat.le_trans (Nat.mul_le_mul_left _ (by omega)) room) first half
      simpa only [rounds, Nat.pow_succ, Nat.mul_assoc, Nat.mul_comm, Nat.mul_left_comm] using this
    · obtain ⟨y, rfl⟩ := Nat.exists_eq_add_of_le (Nat.le_of_not_lt half)
      have := ih _ _ (2 * q + 1) y room second (by omega)
      rwa [show (2 * p + 1) * 2 ^ j + y = p * 2 ^ (j + 1) + (2 ^ j + y) by clear ih halves this; grind,
        show 2 ^ j * (2 * q + 1) + y = 2 ^ (j + 1) * q + (2 ^ j + y) by clear ih halves this; grind] at this

/-! ## Skeletons -/

/-- Where the reflected sequence of the first `j` labels leads: where its middle three steps do. -/
def across (n : Nat) (label : Nat → Nat) : (j : Nat) → Nat → Nat
  | 0, u => u
  | 1, u => hop n (label 0) u
  | j + 2, u => hop n (label j) (hop n (label (j + 1)) (hop n (label j) u))

def secondHalf (n : Nat) (label : Nat → Nat) (j u : Nat) : Nat := hop n (label j) (across n label j u)

/-- The four hops with label `a` cancel in pairs. -/
theorem hops_cancel (n a b c u : Nat) :
    hop n a (hop n b (hop n a (hop n c (hop n a (hop n b (hop n a u)))))) = hop n b (hop n c (hop n b u)) := by
  refine eq_of_testBit_eq fun i => ?_
  have even (d u i) (h : ¬i % 2 = 1) : (hop n d u).testBit i = (u.testBit i ^^ decide (d = i)) := by
    simp [hop_bit, h]
  by_cases odd : i % 2 = 1
  · simp only [fun d u => hop_bit n d u i, even _ _ (i - 1) (by omega)]
    generalize u.testBit i = x₁, u.testBit (i - 1) = x₂, decide (a = i) = x₃, decide (b = i) = x₄, decide (c = i) = x₅,
      decide (a = i - 1) = x₆, decide (b = i - 1) = x₇, decide (c = i - 1) = x₈,
      decide (i % 2 = 1 ∧ i < n ∧ i < a) = x₉, decide (i % 2 = 1 ∧ i < n ∧ i < b) = x₁₀,
      decide (i % 2 = 1 ∧ i < n ∧ i < c) = x₁₁
    revert x₁ x₂ x₃ x₄ x₅ x₆ x₇ x₈ x₉ x₁₀ x₁₁
    decide +kernel
  · simp only [even _ _ i odd]
    generalize u.testBit i = x₁, decide (a = i) = x₂, decide (b = i) = x₃, decide (c = i) = x₄
    revert x₁ x₂ x₃ x₄
    decide

theorem across_succ (n : Nat) (label : Nat → Nat) (u : Nat) :
    ∀ j, across n label (j + 1) u = across n label j (secondHalf n label j u)
  | 0 | 1 => rfl
  | _ + 2 => (hops_cancel ..).symm

/-- On a path whose steps follow the reflected sequence of the labels, `secondHalf` leads halfway. -/
theorem secondHalf_halves {n width : Nat} {label path : Nat → Nat}
    (follows : ∀ x j, x + 1 < 2 ^ width → CarriesTo x j → path (x + 1) = hop n (label j) (path x)) (j q : Nat)
    (room : 2 ^ j * (2 * q + 2) ≤ 2 ^ width) :
    secondHalf n label j (path (2 ^ j * (2 * q))) = path (2 ^ j * (2 * q + 1)) := by
  have last_step (j q) (room : 2 ^ j * (2 * q + 2) ≤ 2 ^ width) :
      hop n (label j) (path (2 ^ j * (2 * q + 1) - 1)) = path (2 ^ j * (2 * q + 1)) := by
    have := Nat.two_pow_pos j
    have next : 2 ^ j * (2 * q + 1) - 1 + 1 = 2 ^ j * (2 * q + 1) := by rw [Nat.mul_succ]; omega
    rw [← follows _ j (by rw [Nat.mul_succ] at room; omega) ⟨q, next⟩, next]
  have ends (j) : ∀ q, 2 ^ j * (q + 1) ≤ 2 ^ width →
      across n label j (path (2 ^ j * q)) = path (2 ^ j * (q + 1) - 1) := by
    induction j with
    | zero => simp [across]
    | succ j ih =>
      intro q room
      simp only [Nat.pow_succ, Nat.mul_assoc] at room ⊢
      rw [across_succ, secondHalf, ih _ (Nat.le_trans (Nat.mul_le_mul_left _ (by omega)) room), last_step j q room]
      exact ih _ room
  rw [secondHalf, ends j _ (Nat.le_trans (Nat.mul_le_mul_left _ (by omega)) room), last_step j q room]

/-! ## Grids -/

namespace Shape
variable (g : Shape)

/-- The table after the first few axes. -/
def table (n copy : Nat) : Nat → List Nat
  | 0 => [origin g.r n copy]
  | a + 1 => rounds (secondHalf n (g.label n a)) (g.bits a) (table n copy a)

/-- The number of a node in row-major order, by its first few axes. -/
def number (node : Nat → Nat) : Nat → Nat
  | 0 => 0
  | a + 1 => number node a * 2 ^ g.bits a + node a

variable {g} {n copy : Nat} {u v : Nat → Nat}

theorem number_congr {k : Nat} (same : ∀ a < k, u a = v a) : g.number u k = g.number v k := by
  induction k with
  | zero => rfl
  | succ k ih => rw [number, number, ih fun a _ => same a (by omega), same k (by omega)]

theorem HasCopy.table_get (c : g.HasCopy n copy) {k : Nat} (done : k ≤ g.axes) (h : g.Has u)
    (rest : ∀ a ≥ k, u a = 0) : (g.table n copy k)[g.number u k]? = some (g.place n copy u) := by
  induction k generalizing u with
  | zero =>
    have nothing (k) : g.packed u k = 0 := by induction k <;> simp [packed, gray, *]
    simp [table, number, place, nothing, rest, gray, image_zero]
  | succ k ih =>
    have start := ih (u := moved u k 0) (by omega) (h.moved (Nat.two_pow_pos _)) (by grind [moved])
    rw [number_congr (v := u) (by grind [moved])] at start
    simpa [table, number] using rounds_get (fun x => g.place n copy (moved u k x))
      (secondHalf_halves (path := fun x => g.place n copy (moved u k x)) fun _ _ => c.step h done) start (h k)

theorem table_length (k : Nat) : (g.table n copy k).length = 2 ^ (g.used k + if g.long < k then g.s else 0) := by
  induction k with
  | zero => rfl
  | succ k ih => rw [table, rounds_length, ih, ← Nat.pow_add]; congr 1; clear ih; grind [used]

end Shape

/-! ## Hypercubes -/

def cubeTable (r n copy : Nat) : List Nat :=
  doubled (hop n (longLabel r 1 n 0)) (rounds (fun j => hop n (2 * j + 1)) r [origin r n copy])

theorem cubeTable_length (r n copy : Nat) : (cubeTable r n copy).length = 2 ^ (r + 1) := by
  refine (rounds_length (fun _ => hop n (longLabel r 1 n 0)) 1 _).trans ?_
  simp [rounds_length, Nat.pow_succ]

theorem cubeTable_get {r n copy node : Nat} (codes : Codes r 1 n copy (node / 2) (node % 2)) :
    (cubeTable r n copy)[node]? = some (placeCube r n copy node) := by
  have low {short} (h : short < 2 ^ r) : Codes r 1 n copy short 0 := { codes with short_lt := h, long_lt := by decide }
  have halves (j q) (room : 2 ^ j * (2 * q + 2) ≤ 2 ^ r) :
      hop n (2 * j + 1) (image r 1 n copy (2 ^ j * (2 * q)) 0) = image r 1 n copy (2 ^ j * (2 * q + 1)) 0 := by
    have := Nat.two_pow_pos j
    rw [Nat.mul_add] at room
    have bit : j < r := (Nat.pow_lt_pow_iff_right (by decide : 1 < 2)).mp
      (Nat.lt_of_lt_of_le (by omega) room)
    rw [← (low (short := 2 ^ j * (2 * q)) (by omega)).short_flip bit]
    have odd : 2 * q ^^^ 1 = 2 * q + 1 := by
      have high : (2 * q ^^^ 1) / 2 = q := by simp [xor_div_two]
      have low : (2 * q ^^^ 1) % 2 = 1 := by simp
      omega
    rw [← odd, Nat.mul_comm _ (_ ^^^ _), ← shiftLeft_eq, shiftLeft_xor_distrib, one_shiftLeft, shiftLeft_eq,
      Nat.mul_comm]
  have short := rounds_get (step := fun j => hop n (2 * j + 1)) (image r 1 n copy · 0) halves
    (table := [origin r n copy]) (p := 0) (by simp [image_zero]) codes.short_lt
  rw [Nat.zero_mul, Nat.zero_add] at short
  obtain ⟨even, odd⟩ := doubled_get (hop n (longLabel r 1 n 0)) (rounds _ r [origin r n copy]) (node / 2)
  rw [short] at even odd
  rw [Option.map_some, ← (low codes.short_lt).long_flip Nat.one_pos (by omega) (by omega)] at odd
  obtain last | last := Nat.mod_two_eq_zero_or_one node
  · rw [placeCube, last]; rwa [show 2 * (node / 2) = node by omega] at even
  · rw [placeCube, last]; rwa [show 2 * (node / 2) + 1 = node by omega] at odd

end CrossedCube
