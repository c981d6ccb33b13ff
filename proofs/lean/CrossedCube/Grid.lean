import CrossedCube.Layout
/-!
# From Gray codes to the nodes of a grid

A node is a function from axes to coordinates. The Gray codes of its short axes are packed into one word.
-/
namespace CrossedCube
open Nat

/-- A grid with `2 ^ bits a` nodes along axis `a`, and the choice of its long axis. -/
structure Shape where
  axes : Nat
  bits : Nat → Nat
  long : Nat

def moved (node : Nat → Nat) (axis x : Nat) : Nat → Nat := fun a => if a = axis then x else node a

@[simp] theorem moved_self (node : Nat → Nat) (axis : Nat) : moved node axis (node axis) = node := by
  funext a; unfold moved; split <;> simp [*]

@[simp] theorem moved_at (node : Nat → Nat) (axis x : Nat) : moved node axis x axis = x := if_pos rfl

/-- Two coordinates are neighbours on a path of `side` nodes or, if it wraps, on a ring. -/
def Adjacent (wraps : Bool) (side x y : Nat) : Prop :=
  x + 1 = y ∨ y + 1 = x ∨ (wraps ∧ 1 < side ∧ (x = 0 ∧ y + 1 = side ∨ y = 0 ∧ x + 1 = side))

namespace Shape
variable (g : Shape)

/-- The bits of the short axes before this one. -/
def used : Nat → Nat
  | 0 => 0
  | a + 1 => if a = g.long then used a else used a + g.bits a

def packed (node : Nat → Nat) : Nat → Nat
  | 0 => 0
  | a + 1 => if a = g.long then packed node a else packed node a ||| gray (node a) <<< g.used a

abbrev r := g.used g.axes
abbrev s := g.bits g.long

def Has (node : Nat → Nat) : Prop := ∀ a, node a < 2 ^ g.bits a

def place (n copy : Nat) (node : Nat → Nat) : Nat :=
  image g.r g.s n copy (g.packed node g.axes) (gray (node g.long))

def label (n axis j : Nat) : Nat := if axis = g.long then longLabel g.r g.s n j else 2 * (g.used axis + j) + 1

/-- The shape fits the crossed cube of `n` dimensions as a mesh, and has a copy of this number there. -/
structure HasCopy (n copy : Nat) : Prop where
  fits : Fits g.r g.s n
  copy_lt : copy < 2 ^ (n - g.r - g.s)

variable {g} {u v : Nat → Nat} {n copy axis : Nat}

theorem Has.moved (h : g.Has u) {x : Nat} (inside : x < 2 ^ g.bits axis) : g.Has (moved u axis x) := by
  intro a; unfold CrossedCube.moved; split
  · subst a; exact inside
  · exact h a

/-! ## Packing -/

theorem used_le {k : Nat} (before : axis < k) (short : axis ≠ g.long) : g.used axis + g.bits axis ≤ g.used k := by
  induction k with
  | zero => omega
  | succ k ih => grind [used]

theorem packed_lt (h : g.Has u) (k : Nat) : g.packed u k < 2 ^ g.used k := by
  induction k with
  | zero => exact Nat.one_pos
  | succ k ih =>
    rw [packed, used]; split
    · exact ih
    · refine or_lt_two_pow (Nat.lt_of_lt_of_le ih (Nat.pow_le_pow_right (by decide) (by omega))) ?_
      rw [shiftLeft_eq, Nat.mul_comm, Nat.pow_add]
      exact Nat.mul_lt_mul_of_pos_left (gray_lt (h k)) (Nat.two_pow_pos _)

theorem packed_bit (h : g.Has u) {k : Nat} (short : k ≠ g.long) (i : Nat) : (g.packed u (k + 1)).testBit i =
    if i < g.used k then (g.packed u k).testBit i else (gray (u k)).testBit (i - g.used k) := by
  rw [packed, if_neg short, Nat.or_comm, ← shiftLeft_add_eq_or_of_lt (packed_lt h k), shiftLeft_eq, Nat.mul_comm,
    testBit_two_pow_mul_add _ (packed_lt h k)]

theorem packed_injective (hu : g.Has u) (hv : g.Has v) {k : Nat} (same : g.packed u k = g.packed v k) :
    ∀ a < k, a ≠ g.long → u a = v a := by
  induction k with
  | zero => omega
  | succ k ih =>
    by_cases short : k = g.long
    · simp only [packed, if_pos short] at same
      exact fun a _ _ => ih same a (by omega) ‹_›
    have bits (i) := congrArg (testBit · i) same
    simp only [packed_bit hu short, packed_bit hv short] at bits
    intro a _ _
    by_cases last : a = k
    · exact gray_injective (eq_of_testBit_eq fun i => by simpa [last, Nat.not_lt.mpr] using bits (i + g.used k))
    · refine ih (eq_of_bits_below (packed_lt hu k) (packed_lt hv k) fun i low => ?_) a (by omega) ‹_›
      simpa [low] using bits i

theorem packed_congr {k : Nat} (same : ∀ a < k, a ≠ g.long → u a = v a) : g.packed u k = g.packed v k := by
  induction k with
  | zero => rfl
  | succ k ih => have := ih (by grind); have := same k; grind [packed]

theorem packed_flip (hu : g.Has u) (hv : g.Has v) {j k : Nat} (short : axis ≠ g.long) (bit : j < g.bits axis)
    (flips : gray (v axis) = gray (u axis) ^^^ 2 ^ j) (others : ∀ a ≠ axis, v a = u a) (before : axis < k) :
    g.packed v k = g.packed u k ^^^ 2 ^ (g.used axis + j) := by
  induction k with
  | zero => omega
  | succ k ih =>
    by_cases long : k = g.long
    · simp only [packed, if_pos long]; exact ih (by omega)
    refine eq_of_testBit_eq fun i => ?_
    rw [testBit_xor, packed_bit hu long, packed_bit hv long, testBit_two_pow]
    by_cases last : k = axis
    · subst last
      rw [flips, packed_congr fun a _ _ => others a (by omega), testBit_xor, testBit_two_pow]
      split
      · simp [show g.used k + j ≠ i by omega]
      · simp only [show j = i - g.used k ↔ g.used k + j = i by omega]
    · have := used_le (show axis < k by omega) short
      rw [ih (by omega), others k last, testBit_xor, testBit_two_pow]
      split
      · rfl
      · simp [show g.used axis + j ≠ i by omega]

/-! ## The closed form on nodes -/

theorem HasCopy.codes (c : g.HasCopy n copy) (h : g.Has u) :
    Codes g.r g.s n copy (g.packed u g.axes) (gray (u g.long)) :=
  ⟨c.fits, c.copy_lt, packed_lt h _, gray_lt (h _)⟩

theorem HasCopy.place_injective {other : Nat} (c : g.HasCopy n copy) (c' : g.HasCopy n other) (hu : g.Has u)
    (hv : g.Has v) (same : g.place n copy u = g.place n other v) : copy = other ∧ ∀ a < g.axes, u a = v a := by
  obtain ⟨copies, shorts, longs⟩ := (c.codes hu).image_injective (c'.codes hv) same
  refine ⟨copies, fun a before => ?_⟩
  by_cases long : a = g.long
  · exact long ▸ gray_injective longs
  · exact packed_injective hu hv shorts a before long

theorem HasCopy.label_lt (c : g.HasCopy n copy) {j : Nat} (before : axis < g.axes) (bit : j < g.bits axis) :
    g.label n axis j < n := by
  unfold label; split
  · subst axis; exact c.fits.long_label_lt bit
  · exact c.fits.short_label_lt (Nat.lt_of_lt_of_le (by omega) (used_le before ‹_›))

/-- A move that flips one bit of a Gray code takes the link with its label, given what `long_flip` needs. -/
theorem HasCopy.flip (c : g.HasCopy n copy) (h : g.Has u) {x y j : Nat} (before : axis < g.axes)
    (hx : x < 2 ^ g.bits axis) (hy : y < 2 ^ g.bits axis) (bit : j < g.bits axis) (flips : gray y = gray x ^^^ 2 ^ j)
    (lower : ∀ i, i + 1 < j → (gray x).testBit i = false)
    (tight : axis = g.long → 2 * g.r + g.s > n → j = 1 → (gray x).testBit 0 = true) :
    g.place n copy (moved u axis y) = hop n (g.label n axis j) (g.place n copy (moved u axis x)) := by
  have codes := c.codes (h.moved hx)
  unfold label place; split
  · subst axis
    rw [moved_at] at codes
    rw [moved_at, moved_at, flips, ← codes.long_flip bit lower (tight rfl)]
    congr 1
    exact packed_congr fun a _ short => by simp [moved, short]
  next short =>
    rw [← codes.short_flip (Nat.lt_of_lt_of_le (by omega) (used_le before short)),
      packed_flip (h.moved hx) (h.moved hy) short bit (by simpa) (fun a other => by simp [moved, other]) before]
    simp [moved, Ne.symm short]

theorem HasCopy.step (c : g.HasCopy n copy) (h : g.Has u) {x j : Nat} (before : axis < g.axes)
    (inside : x + 1 < 2 ^ g.bits axis) (carry : CarriesTo x j) :
    g.place n copy (moved u axis (x + 1)) = hop n (g.label n axis j) (g.place n copy (moved u axis x)) := by
  obtain ⟨flips, lower⟩ := carry.gray_step
  refine c.flip h before (by omega) inside (carry.lt inside) flips (fun i _ => ?_) fun _ _ _ => ?_
  · rw [lower i (by omega), decide_eq_false (by omega)]
  · rw [lower 0 (by omega), decide_eq_true (by omega)]

/-- Neighbours in the grid land on a link. In a tight layout, a long axis of 4 nodes does not close. -/
theorem HasCopy.linked (c : g.HasCopy n copy) (h : g.Has u) {wraps : Bool} {y : Nat} (before : axis < g.axes)
    (closes : wraps → 2 * g.r + g.s > n → g.s ≠ 2) (hy : y < 2 ^ g.bits axis)
    (adjacent : Adjacent wraps (2 ^ g.bits axis) (u axis) y) :
    Linked n (g.place n copy u) (g.place n copy (moved u axis y)) := by
  let at_ (x) := g.place n copy (moved u axis x)
  have step (x) (inside : x + 1 < 2 ^ g.bits axis) : Linked n (at_ x) (at_ (x + 1)) :=
    have ⟨j, carry⟩ := carries x
    ⟨_, c.label_lt before (carry.lt inside), (c.step h before inside carry).symm⟩
  have close (x) (ring : wraps) (many : 1 < 2 ^ g.bits axis) (last : x + 1 = 2 ^ g.bits axis) :
      Linked n (at_ 0) (at_ x) := by
    obtain ⟨j, top⟩ := exists_eq_add_one_of_ne_zero (Nat.one_lt_two_pow_iff.mp many)
    refine ⟨_, c.label_lt (j := j) before (by omega), Eq.symm ?_⟩
    refine c.flip h before (by omega) (by omega) (by omega) ?_ (by simp [gray]) fun long tight _ => ?_
    · rw [show x = 2 ^ g.bits axis - 1 by omega, top, gray_last]; simp [gray]
    · exact absurd (show g.bits g.long = 2 by rw [← long]; omega) (closes ring tight)
  suffices Linked n (at_ (u axis)) (at_ y) by simpa [at_] using this
  obtain rfl | down | ⟨ring, many, ⟨first, last⟩ | ⟨rfl, last⟩⟩ := adjacent
  · exact step _ hy
  · exact down ▸ (step y (down ▸ h axis)).symm
  · exact first ▸ close y ring many last
  · exact (close _ ring many last).symm

end Shape

/-! ## Hypercubes, whose lowest bit is the long axis -/

def placeCube (r n copy node : Nat) : Nat := image r 1 n copy (node / 2) (node % 2)

variable {r n copy node : Nat}

theorem cube_codes (fits : Fits r 1 n) (c : copy < 2 ^ (n - r - 1)) (h : node < 2 ^ (r + 1)) :
    Codes r 1 n copy (node / 2) (node % 2) := ⟨fits, c, by omega, by omega⟩

theorem cube_linked (codes : Codes r 1 n copy (node / 2) (node % 2)) {port : Nat} (h : port < r + 1) :
    Linked n (placeCube r n copy node) (placeCube r n copy (node ^^^ 2 ^ port)) := by
  rw [placeCube, placeCube, xor_div_two, xor_mod_two_pow (n := 1)]
  cases port with
  | zero =>
    refine ⟨_, codes.fits.long_label_lt Nat.one_pos, ?_⟩
    rw [← codes.long_flip Nat.one_pos (by omega) (by omega)]; simp
  | succ j =>
    refine ⟨_, codes.fits.short_label_lt (j := j) (by omega), ?_⟩
    rw [← codes.short_flip (by omega)]; simp [Nat.pow_succ]

end CrossedCube
