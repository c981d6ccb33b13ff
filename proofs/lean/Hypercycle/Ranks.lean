import Hypercycle.Factor

/-! # Ranks of the channels of one factor, which rise from each hop of a route to the next -/
namespace Hypercycle

variable {up : Int → Bool} {order x y z t m ρ length length' : Int}

/-- The link from `x` to `y` goes up. -/
abbrev GoesUp (x y m : Int) : Prop := 2 * wrap (y - x) m ≤ m

/-- How far along its direction of travel a link starts. -/
def position (x y m : Int) : Int := if GoesUp x y m then x else -x

theorem goesUp_iff {shift : Int} (hx : 0 ≤ x ∧ x < m) (hy : 0 ≤ y ∧ y < m) (moved : Shifted x shift y m)
    (short : -m < 2 * shift ∧ 2 * shift < m) : GoesUp x y m ↔ 0 ≤ shift := by
  unfold Shifted at moved; unfold GoesUp wrap; omega

/-- Two hops in a row go the same way, and each covers less than half of the ring. -/
theorem two_hops (first : IsHop up x t m length y) (second : IsHop up y t m length' z) :
    let d := places x t m
    (1 ≤ length ∧ length < d ∧ 2 * d ≤ m) ∧ places x y m = length ∧ places y z m = length' ∧
      (GoesUp x y m ∧ GoesUp y z m ∧ way up x t m = d ∧ way up y t m = d - length ∧ Shifted x length y m ∨
       ¬ GoesUp x y m ∧ ¬ GoesUp y z m ∧ way up x t m = -d ∧ way up y t m = length - d ∧ Shifted x (-length) y m) := by
  have ⟨onward, _⟩ := first.rest
  obtain ⟨hx, ht, hy, _, direction⟩ := first
  obtain ⟨-, -, hz, _, direction'⟩ := second
  obtain ⟨-, _, _, -⟩ := way_spec up hx ht
  rcases direction with ⟨_, moved⟩ | ⟨_, moved⟩ <;> rcases direction' with ⟨_, moved'⟩ | ⟨_, moved'⟩
  case inl.inr | inr.inl => exfalso; omega
  all_goals
    rw [places_of_shift _ hx hy moved (by omega), places_of_shift _ hy hz moved' (by omega),
      goesUp_iff hx hy moved (by omega), goesUp_iff hy hz moved' (by omega)]
    refine ⟨by omega, by omega, by omega, ?_⟩
  · exact .inl ⟨by omega, by omega, by omega, by omega, moved⟩
  · exact .inr ⟨by omega, by omega, by omega, by omega, moved⟩

/-! ## Dateline routing -/

def datelineRank (x y vc m : Int) : List Int := [vc, position x y m]

/-- Whatever the lengths of the hops. -/
theorem datelineRank_rises (first : IsHop up x t m length y) (second : IsHop up y t m length' z) :
    datelineRank x y (datelineVc up x t m) m < datelineRank y z (datelineVc up y t m) m := by
  obtain ⟨size, -, -, direction⟩ := two_hops first second
  have hx := first.start
  have hy := first.inside
  rcases direction with ⟨one, two, _, _, moved⟩ | ⟨one, two, _, _, moved⟩ <;> unfold Shifted at moved <;>
    simp only [datelineRank, position, one, two, if_true, if_false, List.cons_lt_cons_iff, List.lt_irrefl, and_false,
      or_false, datelineVc] <;> clear one two <;> omega

/-! ## E-cube routing, for m ≤ 4ρ

A route has two hops at most. Short hops rank above long ones if they come last, and below them if they come
first. Only a route to the opposite node, with m = 4ρ, has two long hops, so the tie-break must order those. -/

def eCubeRank (long : Int → Int → Int) (order x y m ρ : Int) : List Int :=
  if places x y m = ρ then [0, long x y] else [if order = 0 then 1 else -1, 0]

/-- `long` rises over the two hops from `x` to the opposite node. -/
def OrdersTies (up : Int → Bool) (long : Int → Int → Int) (m ρ : Int) : Prop :=
  ∀ x y z, 0 ≤ x ∧ x < m → 0 ≤ y ∧ y < m → Shifted x (if up x then ρ else -ρ) y m →
    (GoesUp x y m ↔ up x) → (GoesUp y z m ↔ up x) → long x y < long y z

theorem eCubeRank_rises {long : Int → Int → Int} (small : m ≤ 4 * ρ) (ties : m = 4 * ρ → OrdersTies up long m ρ)
    (first : IsHop up x t m (hopLength order (places x t m) ρ) y)
    (second : IsHop up y t m (hopLength order (places y t m) ρ) z) :
    eCubeRank long order x y m ρ < eCubeRank long order y z m ρ := by
  have ⟨size, one, two, direction⟩ := two_hops first second
  have hx := first.start
  have hy := first.inside
  have ⟨_, _, _, tieUp, tieDown⟩ := way_spec up hx first.goal
  rw [first.rest.2] at two
  clear first second
  generalize places x t m = d at *
  have length := hopLength_of_two (d := d) (ρ := ρ) order (by omega) (by omega)
  rw [hopLength_of_two order (by omega) (by omega)] at two
  unfold eCubeRank
  by_cases d = 2 * ρ
  · rw [if_pos (by omega), if_pos (by omega)]
    rw [show hopLength order d ρ = ρ by omega] at direction
    suffices long x y < long y z by simpa [List.cons_lt_cons_iff]
    rcases direction with ⟨one, two, _, _, moved⟩ | ⟨one, two, _, _, moved⟩
    · have goes := tieUp (by omega)
      exact ties (by omega) x y z hx hy (by simpa [goes]) (by simp [one, goes]) (by simp [two, goes])
    · have goes := tieDown (by omega)
      exact ties (by omega) x y z hx hy (by simpa [goes]) (by simp [one, goes]) (by simp [two, goes])
  · clear direction
    by_cases longFirst : order = 0
    · rw [if_pos (by omega), if_neg (by omega)]; simp [longFirst, List.cons_lt_cons_iff]
    · rw [if_neg (by omega), if_pos (show places y z m = ρ by omega)]; simp [longFirst, List.cons_lt_cons_iff]

theorem places_comm (hx : 0 ≤ x ∧ x < m) (hy : 0 ≤ y ∧ y < m) : places y x m = places x y m := by
  unfold places wrap; omega

/-- Nodes that are ρ apart break ties in opposite ways. -/
def Alternates (up : Int → Bool) (m ρ : Int) : Prop :=
  ∀ x y, 0 ≤ x ∧ x < m → 0 ≤ y ∧ y < m → Shifted x ρ y m ∨ Shifted x (-ρ) y m → up y = !up x

/-- For a tie-break that alternates: 0 for the first hop of a tie, and 1 for the second. -/
def againstTie (up : Int → Bool) (m x y : Int) : Int := if GoesUp x y m ↔ up x then 0 else 1

theorem Alternates.ordersTies (alternates : Alternates up m ρ) : OrdersTies up (againstTie up m) m ρ := by
  intro x y z hx hy moved one two
  have := alternates x y hx hy (by split at moved <;> simp [moved])
  simp [againstTie, one, two, this]

/-- That rank is the same in both directions of a link, as half duplex needs. -/
theorem Alternates.bothWays (alternates : Alternates up m ρ) (positive : 1 ≤ ρ) (side : m = 4 * ρ)
    (hx : 0 ≤ x ∧ x < m) (hy : 0 ≤ y ∧ y < m) (long : places x y m = ρ) : againstTie up m y x = againstTie up m x y := by
  unfold places wrap at long
  have opposite := alternates x y hx hy (by unfold Shifted; omega)
  have back : GoesUp y x m ↔ ¬ GoesUp x y m := by unfold GoesUp wrap; omega
  simp only [againstTie, opposite, back]
  cases up x <;> simp

theorem block_alternates : Alternates (fun x => x % (2 * ρ) < ρ) (4 * ρ) ρ := by
  have remainder (x : Int) (hx : 0 ≤ x ∧ x < 4 * ρ) : x % (2 * ρ) = if x < 2 * ρ then x else x - 2 * ρ := by
    split
    · exact Int.emod_eq_of_lt (by omega) (by omega)
    · rw [← Int.sub_emod_right, Int.emod_eq_of_lt (by omega) (by omega)]
  intro x y hx hy moved
  simp only [remainder x hx, remainder y hy, ← decide_not, decide_eq_decide]
  unfold Shifted at moved; omega

theorem parity_alternates (odd : ρ % 2 = 1) : Alternates (fun x => x % 2 = 0) (4 * ρ) ρ := by
  intro x y _ _ moved
  simp only [← decide_not, decide_eq_decide]
  unfold Shifted at moved; omega

theorem nowrap_ordersTies : OrdersTies (fun x => 2 * x < 4 * ρ) (position · · (4 * ρ)) (4 * ρ) ρ := by
  intro x y z hx hy moved one two
  simp only [position, one, two, decide_eq_true_eq, Shifted] at moved ⊢
  omega

end Hypercycle
