import Kms.Bits

/-! The path along which the tour visits the classes is Hamiltonian. It is proved for every subcube, by induction
on the number of dimensions: the path covers one half, crosses over, and covers the other. -/
namespace Kms

/-- The loop of `path_flip`, with `rounds` to go. -/
def pathFlip (here : Nat) : (rounds start stop dims : Nat) → Nat
  | 0, _, _, dims => dims
  | rounds + 1, start, stop, dims =>
    let crossing := 2 ^ (start ^^^ stop).log2
    let turn := start ^^^ 2 ^ lowest (dims ^^^ crossing)
    if here = turn then crossing
    else if (here ^^^ start).testBit (start ^^^ stop).log2 then
      pathFlip here rounds (turn ^^^ crossing) stop (dims ^^^ crossing)
    else pathFlip here rounds start turn (dims ^^^ crossing)

/-- `word` differs from `start` only in the dimensions `dims`. -/
def InCube (start dims word : Nat) : Prop := ∀ i, dims.testBit i = false → word.testBit i = start.testBit i

/-- Two corners, an odd distance apart, of a subcube of the `t`-cube that has `rounds + 1` dimensions. -/
structure Ends (t rounds start stop dims : Nat) : Prop where
  dims_lt : dims < 2 ^ t
  size : count dims t = rounds + 1
  inside : InCube start dims stop
  odd : count (start ^^^ stop) t % 2 = 1

namespace Ends
variable {t rounds start stop dims h l : Nat}

theorem differ (e : Ends t rounds start stop dims) : start ^^^ stop ≠ 0 := fun zero => by
  simpa [zero, count_zero] using e.odd

theorem crossing (e : Ends t rounds start stop dims) (apart : (start ^^^ stop).testBit h) :
    dims.testBit h ∧ h < t ∧ count (dims ^^^ 2 ^ h) t = rounds := by
  have set : dims.testBit h := by have := e.inside h; grind
  have := bit_lt e.dims_lt set
  have := count_flip dims h t
  have := e.size
  grind

theorem rest_ne_zero (e : Ends t (rounds + 1) start stop dims) (apart : (start ^^^ stop).testBit h) :
    dims ^^^ 2 ^ h ≠ 0 := fun zero => by
  simpa [zero, count_zero] using (e.crossing apart).2.2

/-- Both halves have such ends again, if the path crosses dimension `h` one step from its start. -/
theorem halves (e : Ends t (rounds + 1) start stop dims) (apart : (start ^^^ stop).testBit h)
    (other : (dims ^^^ 2 ^ h).testBit l) :
    Ends t rounds start (start ^^^ 2 ^ l) (dims ^^^ 2 ^ h) ∧
    Ends t rounds (start ^^^ 2 ^ l ^^^ 2 ^ h) stop (dims ^^^ 2 ^ h) := by
  obtain ⟨set, h_lt, size⟩ := e.crossing apart
  have small := flip_lt e.dims_lt h_lt
  have l_lt := bit_lt small other
  refine ⟨⟨small, size, fun i => ?_, ?_⟩, small, size, fun i => ?_, ?_⟩
  · simp only [testBit_flip] at other ⊢; grind
  · have := parity_flip 0 l_lt
    simpa [xor_cancel, count_zero] using this
  · have := e.inside i
    simp only [testBit_flip] at other ⊢
    rw [Nat.testBit_xor] at apart
    grind
  · rw [xor_right_comm _ _ stop, xor_right_comm _ _ stop, parity_flip _ h_lt, parity_flip _ l_lt, e.odd]

end Ends

/-- `place` numbers the corners of the subcube from `start` to `stop`, and `flip` leads from each to the next. -/
structure Path (size start stop dims : Nat) (flip place : Nat → Nat) : Prop where
  first : place start = 0
  last : place stop + 1 = size
  place_lt : ∀ a, InCube start dims a → place a < size
  distinct : ∀ a b, InCube start dims a → InCube start dims b → place a = place b → a = b
  next : ∀ a, InCube start dims a → a ≠ stop →
    ∃ i, dims.testBit i ∧ flip a = 2 ^ i ∧ place (a ^^^ 2 ^ i) = place a + 1

theorem path_of_one_link {t start stop dims : Nat} (e : Ends t 0 start stop dims) :
    ∃ place, Path 2 start stop dims (fun _ => dims) place := by
  obtain ⟨h, apart⟩ := Nat.exists_testBit_of_ne_zero e.differ
  obtain ⟨set, h_lt, size⟩ := e.crossing apart
  obtain rfl : dims = 2 ^ h := Nat.eq_of_testBit_eq fun i => by
    have := count_eq_zero.1 size i
    have := bit_lt (i := i) e.dims_lt
    simp only [testBit_flip, Nat.testBit_two_pow] at *
    grind
  have same (a b) (ha : InCube start (2 ^ h) a) (hb : InCube start (2 ^ h) b)
      (eq : a.testBit h = b.testBit h) : a = b :=
    Nat.eq_of_testBit_eq fun i => by
      have := ha i; have := hb i
      simp only [Nat.testBit_two_pow] at *
      grind
  rw [Nat.testBit_xor] at apart
  refine ⟨fun a => if a.testBit h = start.testBit h then 0 else 1, by simp, by grind, by grind,
    fun a b ha hb eq => same a b ha hb (by grind), fun a ha ne => ⟨h, set, rfl, ?_⟩⟩
  have := same a stop ha e.inside
  simp only [testBit_flip]
  grind

/-- Paths through the two halves join up to one through the whole. -/
theorem Path.join {size start turn stop dims h : Nat} {flip flip₁ flip₂ place₁ place₂ : Nat → Nat}
    (set : dims.testBit h) (turn_in : InCube start (dims ^^^ 2 ^ h) turn)
    (stop_in : InCube (turn ^^^ 2 ^ h) (dims ^^^ 2 ^ h) stop)
    (near : Path size start turn (dims ^^^ 2 ^ h) flip₁ place₁)
    (far : Path size (turn ^^^ 2 ^ h) stop (dims ^^^ 2 ^ h) flip₂ place₂)
    (flips : ∀ a, flip a = if a = turn then 2 ^ h else if (a ^^^ start).testBit h then flip₂ a else flip₁ a) :
    Path (size * 2) start stop dims flip
      fun a => if a.testBit h = start.testBit h then place₁ a else size + place₂ a := by
  have rest (i) : (dims ^^^ 2 ^ h).testBit i = (dims.testBit i && i != h) := by rw [testBit_flip]; grind
  have turn_near := turn_in h (by simp [rest])
  have stop_far : stop.testBit h ≠ start.testBit h := by simp [stop_in h (by simp [rest]), turn_near]
  have in_near (a) (ha : InCube start dims a) (side : a.testBit h = start.testBit h) :
      InCube start (dims ^^^ 2 ^ h) a := fun i => by have := ha i; rw [rest]; grind
  have in_far (a) (ha : InCube start dims a) (side : a.testBit h ≠ start.testBit h) :
      InCube (turn ^^^ 2 ^ h) (dims ^^^ 2 ^ h) a := fun i => by
    have := ha i; have := turn_in i
    rw [rest] at *; rw [testBit_flip]; grind
  have stays (a i : Nat) (hi : (dims ^^^ 2 ^ h).testBit i) :
      dims.testBit i ∧ (a ^^^ 2 ^ i).testBit h = a.testBit h := by rw [rest] at hi; rw [testBit_flip]; grind
  refine ⟨by simp [near.first], by have := far.last; simp [stop_far]; omega, fun a ha => ?_,
    fun a b ha hb => ?_, fun a ha ne => ?_⟩
  · split
    · have := near.place_lt a (in_near a ha ‹_›); omega
    · have := far.place_lt a (in_far a ha ‹_›); omega
  · split <;> split
    · exact near.distinct a b (in_near a ha ‹_›) (in_near b hb ‹_›)
    · have := near.place_lt a (in_near a ha ‹_›); omega
    · have := near.place_lt b (in_near b hb ‹_›); omega
    · exact fun eq => far.distinct a b (in_far a ha ‹_›) (in_far b hb ‹_›) (by omega)
  · by_cases at_turn : a = turn
    · exact ⟨h, set, by simp [flips, at_turn], by simp [at_turn, turn_near, far.first, near.last]⟩
    by_cases side : a.testBit h = start.testBit h
    · obtain ⟨i, hi, eq, next⟩ := near.next a (in_near a ha side) at_turn
      exact ⟨i, (stays a i hi).1, by simp [flips, at_turn, side, eq],
        by simp only [(stays a i hi).2]; simp [side, next]⟩
    · obtain ⟨i, hi, eq, next⟩ := far.next a (in_far a ha side) ne
      exact ⟨i, (stays a i hi).1, by simp [flips, at_turn, side, eq],
        by simp only [(stays a i hi).2]; simp [side, next]; omega⟩

theorem pathFlip_hamiltonian {t rounds start stop dims : Nat} (e : Ends t rounds start stop dims) :
    ∃ place, Path (2 ^ (rounds + 1)) start stop dims (pathFlip · rounds start stop dims) place := by
  induction rounds generalizing start stop dims with
  | zero => exact path_of_one_link e
  | succ rounds ih =>
    have apart := Nat.testBit_log2 e.differ
    obtain ⟨near, far⟩ := e.halves apart (lowest_set (e.rest_ne_zero apart))
    obtain ⟨_, first⟩ := ih near
    obtain ⟨_, second⟩ := ih far
    exact ⟨_, Path.join (e.crossing apart).1 near.inside far.inside first second fun _ => rfl⟩

theorem inCube_all {t a : Nat} : InCube 0 (2 ^ t - 1) a ↔ a < 2 ^ t := by
  simp only [InCube, Nat.testBit_two_pow_sub_one, Nat.zero_testBit]
  exact ⟨fun h => lt_of_bits (by grind), fun h i => by have := bit_lt (i := i) h; grind⟩

theorem Ends.whole {t stop : Nat} (positive : 0 < t) (small : stop < 2 ^ t) (odd : count stop t % 2 = 1) :
    Ends t (t - 1) 0 stop (2 ^ t - 1) :=
  ⟨by have := Nat.two_pow_pos t; omega, by rw [count_all (Nat.le_refl t)]; omega, inCube_all.2 small,
    by simpa using odd⟩

end Kms
