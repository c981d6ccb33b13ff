import CrossedCube.Words
/-!
# The closed form, in terms of Gray codes

The short axes have `r` bits in all, and the long axis has `s`. Each of those bits has a label, and the other
positions of a word are free to tell the copies apart. The closed form is one-to-one, and flipping a bit of a
Gray code moves it over the link with that bit's label.
-/
namespace CrossedCube
open Nat

/-- The shape fits as a mesh. The second case is the tight layout. -/
def Fits (r s n : Nat) : Prop := 2 * r + s ≤ n ∨ (2 * r + s = n + 1 ∧ 0 < r ∧ 0 < s)

def longLabel (r s n bit : Nat) : Nat := if n - s + bit < 2 * r then n - s + bit - 1 else n - s + bit

def origin (r n copy : Nat) : Nat := spread (copy ^^^ (copy >>> r) <<< r) (n / 2) ||| (copy >>> r) <<< (2 * r)

def atLabels (r s n short long : Nat) : Nat :=
  spread short (n / 2) <<< 1 ||| (long >>> 1) <<< (n - s + 1) ||| (long &&& 1) <<< longLabel r s n 0

def overlap (r s n : Nat) : Nat := if 2 * r + s > n then 2 ^ (2 * r) >>> 1 else 0

def twisted (n start flips overlap : Nat) : Nat :=
  start ^^^ flips ^^^ (start <<< 1 &&& oddBits n &&& parity flips n) ^^^ (flips >>> 1 &&& overlap)

def image (r s n copy short long : Nat) : Nat :=
  twisted n (origin r n copy) (atLabels r s n short long) (overlap r s n)

/-- A shape that fits, one of its copies, and the Gray codes of one of its nodes. -/
structure Codes (r s n copy short long : Nat) : Prop where
  fits : Fits r s n
  copy_lt : copy < 2 ^ (n - r - s)
  short_lt : short < 2 ^ r
  long_lt : long < 2 ^ s

variable {r s n copy short long : Nat}

/-! ## Where each bit goes -/

/-- The position is below `n`, and is no label. -/
def Free (r s n i : Nat) : Prop := if i < 2 * r then i % 2 = 0 ∧ i / 2 < n - r - s else i < n - s

theorem origin_bit (fits : Fits r s n) (i : Nat) : (origin r n copy).testBit i =
    if i < 2 * r then decide (i % 2 = 0) && copy.testBit (i / 2) else copy.testBit (i - r) := by
  simp only [origin, testBit_or, spread_bit, testBit_xor, testBit_shiftLeft, testBit_shiftRight]
  generalize copy.testBit = bit
  grind [Fits]

theorem Codes.origin_free (h : Codes r s n copy short long) (i : Nat) :
    (origin r n copy).testBit i = true → Free r s n i := by
  have low := bit_below (i := i / 2) h.copy_lt
  have high := bit_below (i := i - r) h.copy_lt
  rw [origin_bit h.fits]
  generalize copy.testBit = bit at *
  grind [Free]

theorem origin_injective {other : Nat} (fits : Fits r s n) (same : origin r n copy = origin r n other) :
    copy = other := by
  refine eq_of_testBit_eq fun i => ?_
  by_cases low : i < r
  · simpa [origin_bit fits, low] using congrArg (testBit · (2 * i)) same
  · simpa [origin_bit fits, show ¬i + r < 2 * r by omega] using congrArg (testBit · (i + r)) same

theorem Codes.label_bit (h : Codes r s n copy short long) (i : Nat) : (atLabels r s n short long).testBit i =
    if i % 2 = 1 ∧ i < 2 * r then short.testBit (i / 2)
    else if i = longLabel r s n 0 then long.testBit 0
    else decide (n - s < i) && long.testBit (i - (n - s)) := by
  have := bit_below (i := i / 2) h.short_lt
  have fits := h.fits
  simp only [atLabels, testBit_or, lowest_bit_moved]
  simp only [spread_bit, testBit_shiftLeft, testBit_shiftRight]
  generalize short.testBit = a at *; generalize long.testBit = b
  clear h
  grind (splits := 30) [Fits, longLabel]

theorem Codes.labels_not_free (h : Codes r s n copy short long) (i : Nat) :
    (atLabels r s n short long).testBit i = true → ¬Free r s n i ∧ i < n := by
  have := bit_below (i := 0) h.long_lt
  have := bit_below (i := i - (n - s)) h.long_lt
  have fits := h.fits
  rw [h.label_bit]
  generalize short.testBit = a at *; generalize long.testBit = b at *
  clear h
  grind (splits := 30) [Fits, longLabel, Free]

theorem Codes.labels_lt (h : Codes r s n copy short long) : atLabels r s n short long < 2 ^ n :=
  lt_of_bits_below fun i set => (h.labels_not_free i set).2

theorem Codes.at_short_label (h : Codes r s n copy short long) {j : Nat} (bit : j < r) :
    (atLabels r s n short long).testBit (2 * j + 1) = short.testBit j := by
  rw [h.label_bit, if_pos (by omega)]; congr 1; omega

/-- The long axis takes the top `s` positions, but in a tight layout its first label is one lower. -/
theorem Fits.long_label (fits : Fits r s n) (j : Nat) :
    (longLabel r s n j + s = n + j ∧ 2 * r + s ≤ n + j) ∨
      (j = 0 ∧ 2 * r + s = n + 1 ∧ longLabel r s n j + 2 = 2 * r) := by
  unfold Fits at fits; unfold longLabel; split <;> omega

theorem Codes.at_long_label (h : Codes r s n copy short long) (j : Nat) :
    (atLabels r s n short long).testBit (longLabel r s n j) = long.testBit j := by
  have := h.fits.long_label j; have := h.fits.long_label 0
  rw [h.label_bit, if_neg (by omega)]
  split
  · congr 1; omega
  · rw [decide_eq_true (by omega), Bool.true_and]; congr 1; omega

theorem overlap_bit (i : Nat) : (overlap r s n).testBit i = decide (2 * r + s > n ∧ i + 1 = 2 * r) := by
  unfold overlap; split
  · simp only [testBit_shiftRight, testBit_two_pow, decide_eq_decide]; omega
  · simp only [zero_testBit, false_eq_decide_iff]; omega

theorem twisted_bit (start flips i : Nat) : (twisted n start flips (overlap r s n)).testBit i =
    (start.testBit i ^^ flips.testBit i
      ^^ (decide (i % 2 = 1 ∧ i < n) && start.testBit (i - 1) && (parity flips n).testBit i)
      ^^ (decide (2 * r + s > n ∧ i + 1 = 2 * r) && flips.testBit (i + 1))) := by
  simp only [twisted, testBit_xor, testBit_and, testBit_shiftLeft, testBit_shiftRight, oddBits_bit, overlap_bit,
    Nat.add_comm 1, Bool.and_comm (flips.testBit _)]
  congr 3
  generalize start.testBit = bit
  grind

/-! ## The closed form stays in the cube, and is one-to-one -/

theorem Codes.image_lt (h : Codes r s n copy short long) : image r s n copy short long < 2 ^ n := by
  refine lt_of_bits_below fun i => ?_
  have := h.origin_free i
  have := fun set => (h.labels_not_free i set).2
  have := fun set => (h.labels_not_free (i + 1) set).2
  have fits := h.fits
  rw [image, twisted_bit]
  generalize (origin r n copy).testBit = a at *; generalize (atLabels r s n short long).testBit = b at *
  generalize (parity _ n).testBit = c
  clear h
  grind (splits := 30) [Fits, Free]

theorem parity_bit {word : Nat} (h : word < 2 ^ n) (i : Nat) :
    (parity word n).testBit i = ((parity word n).testBit (i + 1) ^^ word.testBit (i + 1)) := by
  have := congrArg (testBit · i) (gray_parity h)
  simp only [gray_bit, testBit_shiftRight, Nat.add_comm 1] at this
  rw [← this]; cases (parity word n).testBit i <;> simp

/-- The even bits are not twisted, and the odd bits can then be read from the top down. -/
theorem twisted_injective {a b x y : Nat} (free : Nat → Prop) (hx : x < 2 ^ n) (hy : y < 2 ^ n)
    (starts : ∀ i, a.testBit i = true ∨ b.testBit i = true → free i)
    (flips : ∀ i, x.testBit i = true ∨ y.testBit i = true → ¬free i)
    (same : twisted n a x (overlap r s n) = twisted n b y (overlap r s n)) : a = b ∧ x = y := by
  have split (i) (h : (a.testBit i ^^ x.testBit i) = (b.testBit i ^^ y.testBit i)) :
      a.testBit i = b.testBit i ∧ x.testBit i = y.testBit i := by
    have := starts i; have := flips i
    clear starts flips same hx hy
    generalize a.testBit i = a, b.testBit i = b, x.testBit i = x, y.testBit i = y at *
    cases a <;> cases b <;> cases x <;> cases y <;> simp_all
  have bits (i) := congrArg (testBit · i) same
  simp only [twisted_bit] at bits
  have even (i) (h : i % 2 = 0) := split i (by simpa [h, show i + 1 ≠ 2 * r by omega] using bits i)
  have step (i) (h : (parity x n).testBit i = (parity y n).testBit i) :
      a.testBit i = b.testBit i ∧ x.testBit i = y.testBit i := by
    by_cases odd : i % 2 = 0
    · exact even i odd
    · have := bits i
      rw [h, (even (i - 1) (by omega)).1, (even (i + 1) (by omega)).2, Bool.xor_left_inj, Bool.xor_left_inj] at this
      exact split i this
  have parities (k) : ∀ i, parity x n + parity y n ≤ i + k → (parity x n).testBit i = (parity y n).testBit i := by
    induction k with
    | zero =>
      intro i _
      have : i < 2 ^ i := Nat.lt_two_pow_self
      rw [testBit_lt_two_pow (by omega), testBit_lt_two_pow (by omega)]
    | succ k ih =>
      intro i _
      have above := ih (i + 1) (by omega)
      rw [parity_bit hx, parity_bit hy i, above, (step _ above).2]
  have all (i) := step i (parities _ i (Nat.le_add_left ..))
  exact ⟨eq_of_testBit_eq fun i => (all i).1, eq_of_testBit_eq fun i => (all i).2⟩

theorem eq_of_bits_below {x y width : Nat} (hx : x < 2 ^ width) (hy : y < 2 ^ width)
    (same : ∀ i < width, x.testBit i = y.testBit i) : x = y :=
  eq_of_testBit_eq fun i => Bool.eq_iff_iff.mpr
    ⟨fun set => same i (bit_below hx set) ▸ set, fun set => (same i (bit_below hy set)).symm ▸ set⟩

theorem Codes.image_injective {copy' short' long' : Nat} (h : Codes r s n copy short long)
    (h' : Codes r s n copy' short' long') (same : image r s n copy short long = image r s n copy' short' long') :
    copy = copy' ∧ short = short' ∧ long = long' := by
  obtain ⟨origins, labels⟩ := twisted_injective (Free r s n) h.labels_lt h'.labels_lt
    (fun i set => set.elim (h.origin_free i) (h'.origin_free i))
    (fun i set => (set.elim (h.labels_not_free i) (h'.labels_not_free i)).1) same
  refine ⟨origin_injective h.fits origins, eq_of_bits_below h.short_lt h'.short_lt fun j bit => ?_,
    eq_of_testBit_eq fun j => ?_⟩
  · rw [← h.at_short_label bit, labels, h'.at_short_label bit]
  · rw [← h.at_long_label, labels, h'.at_long_label]

theorem image_zero : image r s n copy 0 0 = origin r n copy := by
  have spreads : spread 0 (n / 2) = 0 := eq_of_testBit_eq fun i => by simp [spread_bit]
  have parities : parity 0 n = 0 := gray_injective (gray_parity (Nat.two_pow_pos n))
  simp [image, atLabels, twisted, spreads, parities]

/-! ## A flip is a hop -/

/-- A hop twists every pair below its label. The closed form does so where the pair's even bit is free, and
makes up for one more pair, in a tight layout. So it follows the hop if just that pair's label is set. -/
theorem flip_is_hop {start flips d : Nat} (word : flips < 2 ^ n) (port : d < n)
    (even_labels : ∀ i, i % 2 = 0 → i + 1 < d → flips.testBit i = decide (2 * r + s > n ∧ i + 2 = 2 * r ∧ d = 2 * r)) :
    twisted n start (flips ^^^ 2 ^ d) (overlap r s n) = hop n d (twisted n start flips (overlap r s n)) := by
  refine eq_of_testBit_eq fun i => ?_
  simp only [hop_bit, twisted_bit, parity_flip word port, testBit_xor, testBit_two_pow, testBit_two_pow_sub_one]
  have below := even_labels (i - 1)
  clear even_labels word
  generalize start.testBit = a, flips.testBit = b, (parity flips n).testBit = c at *
  by_cases odd : i % 2 = 1
  · have made_up : (decide (i < d) && b (i - 1)) = (decide (2 * r + s > n ∧ i + 1 = 2 * r) && decide (d = i + 1)) := by
      by_cases lower : i < d
      · rw [below (by omega) (by omega)]; simp only [← Bool.decide_and, decide_eq_decide]; omega
      · simp [lower, show d ≠ i + 1 by omega]
    have inside : decide (i < d) = true → decide (i < n) = true := by simp only [decide_eq_true_eq]; omega
    generalize decide (2 * r + s > n ∧ i + 1 = 2 * r) = overlaps at *
    simp only [odd, show ¬(i - 1) % 2 = 1 by omega, show ¬i - 1 + 1 = 2 * r by omega, true_and, false_and, and_false,
      decide_false, Bool.false_and, Bool.xor_false, Bool.decide_and]
    revert made_up inside
    generalize a i = x₁, a (i - 1) = x₂, b i = x₃, b (i - 1) = x₄, b (i + 1) = x₅, c i = x₆,
      decide (i < d) = x₇, decide (i < n) = x₈, decide (d = i) = x₉, decide (d = i + 1) = x₁₀
    revert x₁ x₂ x₃ x₄ x₅ x₆ x₇ x₈ x₉ x₁₀ overlaps
    decide +kernel
  · simp [odd, show ¬i + 1 = 2 * r by omega]

theorem flip_lt {x j width : Nat} (h : x < 2 ^ width) (bit : j < width) : x ^^^ 2 ^ j < 2 ^ width :=
  xor_lt_two_pow h (Nat.pow_lt_pow_right (by decide) bit)

theorem Fits.short_label_lt {j : Nat} (fits : Fits r s n) (bit : j < r) : 2 * j + 1 < n := by grind [Fits]

theorem Fits.long_label_lt {j : Nat} (fits : Fits r s n) (bit : j < s) : longLabel r s n j < n := by
  grind [Fits, longLabel]

theorem Codes.short_flip (h : Codes r s n copy short long) {j : Nat} (bit : j < r) :
    image r s n copy (short ^^^ 2 ^ j) long = hop n (2 * j + 1) (image r s n copy short long) := by
  have h' : Codes r s n copy (short ^^^ 2 ^ j) long := { h with short_lt := flip_lt h.short_lt bit }
  have fits := h.fits
  have moved : atLabels r s n (short ^^^ 2 ^ j) long = atLabels r s n short long ^^^ 2 ^ (2 * j + 1) := by
    refine eq_of_testBit_eq fun i => ?_
    simp only [testBit_xor, h.label_bit, h'.label_bit, testBit_two_pow]
    clear h h'; generalize short.testBit = a, long.testBit = b
    grind
  rw [image, moved]
  refine flip_is_hop h.labels_lt (fits.short_label_lt bit) fun i _ _ => ?_
  rw [h.label_bit]
  clear h h' moved; generalize short.testBit = a, long.testBit = b
  grind (splits := 30) [Fits, longLabel]

/-- On the long axis, the lower bits matter. Those two or more below `j` must be 0. In a tight layout, bit 1
flips only while bit 0 is set. -/
theorem Codes.long_flip (h : Codes r s n copy short long) {j : Nat} (bit : j < s)
    (lower : ∀ i, i + 1 < j → long.testBit i = false) (tight : 2 * r + s > n → j = 1 → long.testBit 0 = true) :
    image r s n copy short (long ^^^ 2 ^ j) = hop n (longLabel r s n j) (image r s n copy short long) := by
  have h' : Codes r s n copy short (long ^^^ 2 ^ j) := { h with long_lt := flip_lt h.long_lt bit }
  have fits := h.fits
  have moved : atLabels r s n short (long ^^^ 2 ^ j) = atLabels r s n short long ^^^ 2 ^ longLabel r s n j := by
    refine eq_of_testBit_eq fun i => ?_
    simp only [testBit_xor, h.label_bit, h'.label_bit, testBit_two_pow]
    have := fits.long_label j; have := fits.long_label 0
    split
    · simp [show longLabel r s n j ≠ i by omega]
    split
    · simp only [show j = 0 ↔ longLabel r s n j = i by omega]
    by_cases above : n - s < i
    · simp only [above, decide_true, Bool.true_and, show j = i - (n - s) ↔ longLabel r s n j = i by omega]
    · simp [above, show longLabel r s n j ≠ i by omega]
  rw [image, moved]
  refine flip_is_hop h.labels_lt (fits.long_label_lt bit) fun i _ _ => ?_
  rw [h.label_bit]
  have := lower 0; have := lower (i - (n - s))
  clear h h' moved lower; generalize short.testBit = a, long.testBit = b at *
  grind (splits := 30) [Fits, longLabel]

end CrossedCube
