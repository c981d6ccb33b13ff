/-!
# Greedy routing in one factor G(m, ρ)

The mathematics, on total functions. Hypercycle/Bridge.lean shows that the printed code computes them.
A tie-break is any predicate `up`, which says whether to go up from a node to the one opposite it.
-/
namespace Hypercycle

/-- The sides and reaches that the families accept. A torus may also have a side of 1. -/
def IsFactor (m ρ : Int) : Prop := 1 ≤ ρ ∧ (2 * ρ ≤ m ∨ m = 1 ∧ ρ = 1)

def wrap (x m : Int) : Int := if x < 0 then x + m else if m ≤ x then x - m else x

def factorNeighbour (x port m : Int) : Int := wrap (if port % 2 = 0 then x + (port / 2 + 1) else x - (port / 2 + 1)) m

/-- The signed number of places from `x` to `t`, the shorter way round. -/
def way (up : Int → Bool) (x t m : Int) : Int :=
  if 2 * wrap (t - x) m < m ∨ 2 * wrap (t - x) m = m ∧ up x then wrap (t - x) m else wrap (t - x) m - m

/-- The places that the next hop covers, of the `d` that are left. The order 0 puts long hops first. -/
def hopLength (order d ρ : Int) : Int := min d (if order = 0 then ρ else (d - 1) % ρ + 1)

def step (up : Int → Bool) (order x t m ρ : Int) : Int :=
  let w := way up x t m
  wrap (if 0 ≤ w then x + hopLength order w ρ else x - hopLength order (-w) ρ) m

def datelineVc (up : Int → Bool) (x t m : Int) : Int := if 0 ≤ x + way up x t m ∧ x + way up x t m < m then 1 else 0

/-- The places between two nodes, the shorter way round. -/
def places (x t m : Int) : Int := min (wrap (t - x) m) (m - wrap (t - x) m)

/-- ⌈d / ρ⌉. -/
def hops (d ρ : Int) : Int := (d - 1) / ρ + 1

def factorDistance (x t m ρ : Int) : Int := hops (places x t m) ρ

/-! ## Division -/

variable {up : Int → Bool} {order x y t m ρ d e : Int}

theorem hops_eq (k : Int) (positive : 1 ≤ ρ) (above : ρ * k - ρ < d) (below : d ≤ ρ * k) : hops d ρ = k := by
  have : (d - 1) / ρ = k - 1 := (Int.ediv_eq_iff_of_pos (by omega)).2 (by rw [Int.sub_mul, Int.mul_comm]; omega)
  unfold hops; omega

theorem hops_zero (positive : 1 ≤ ρ) : hops 0 ρ = 0 := hops_eq 0 positive (by omega) (by omega)

theorem hops_mono (positive : 1 ≤ ρ) (fewer : d ≤ e) : hops d ρ ≤ hops e ρ :=
  Int.add_le_add_right (Int.ediv_le_ediv (by omega) (by omega)) 1

theorem hops_add_reach (positive : 1 ≤ ρ) : hops (d + ρ) ρ = hops d ρ + 1 := by
  unfold hops
  rw [show d + ρ - 1 = d - 1 + 1 * ρ by omega, Int.add_mul_ediv_right _ _ (by omega)]

/-- A hop is within reach, does not overshoot, and leaves one hop fewer. -/
theorem hopLength_saves_one (order : Int) (positive : 1 ≤ ρ) (far : 1 ≤ d) :
    1 ≤ hopLength order d ρ ∧ hopLength order d ρ ≤ ρ ∧ hopLength order d ρ ≤ d ∧
      hops (d - hopLength order d ρ) ρ = hops d ρ - 1 := by
  have := Int.emod_nonneg (d - 1) (show ρ ≠ 0 by omega)
  have := Int.emod_lt_of_pos (d - 1) (show 0 < ρ by omega)
  have := Int.emod_add_mul_ediv (d - 1) ρ
  have : 0 ≤ ρ * ((d - 1) / ρ) := Int.mul_nonneg (by omega) (Int.ediv_nonneg (by omega) (by omega))
  have : hops (d - hopLength order d ρ) ρ = (d - 1) / ρ :=
    hops_eq _ positive (by unfold hopLength; omega) (by unfold hopLength; omega)
  rw [this]; unfold hopLength hops; omega

/-- A route of two hops has one of length ρ, which comes first or last. -/
theorem hopLength_of_two (order : Int) (far : 1 ≤ d) (near : d ≤ 2 * ρ) :
    hopLength order d ρ = if d ≤ ρ then d else if order = 0 then ρ else d - ρ := by
  unfold hopLength
  by_cases d ≤ ρ
  · rw [Int.emod_eq_of_lt (by omega) (by omega)]; omega
  · rw [← Int.sub_emod_right, Int.emod_eq_of_lt (by omega) (by omega)]; omega

/-! ## Links and distance -/

/-- `y` is `x + shift`, modulo `m`. This form, with no function in it, suits `omega`. -/
def Shifted (x shift y m : Int) : Prop := y = x + shift ∨ y = x + shift - m ∨ y = x + shift + m

theorem places_of_shift (shift : Int) (hx : 0 ≤ x ∧ x < m) (hy : 0 ≤ y ∧ y < m) (shifted : Shifted x shift y m)
    (short : -m ≤ 2 * shift ∧ 2 * shift ≤ m) : places x y m = max shift (-shift) := by
  unfold Shifted at shifted; unfold places wrap; omega

theorem way_spec (up : Int → Bool) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m) :
    Shifted x (way up x t m) t m ∧ -m ≤ 2 * way up x t m ∧ 2 * way up x t m ≤ m ∧
      (2 * way up x t m = m → up x = true) ∧ (2 * way up x t m = -m → up x = false) := by
  unfold way Shifted wrap
  cases up x <;> simp <;> omega

theorem way_of_shift (up : Int → Bool) (shift : Int) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m)
    (shifted : Shifted x shift t m) (short : -m < 2 * shift ∧ 2 * shift < m) : way up x t m = shift := by
  have ⟨reaches, _, _, _⟩ := way_spec up hx ht
  unfold Shifted at *; omega

theorem places_spec (up : Int → Bool) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m) :
    places x t m = max (way up x t m) (-way up x t m) :=
  have ⟨reaches, low, high, _⟩ := way_spec up hx ht
  places_of_shift _ hx ht reaches ⟨low, high⟩

theorem places_pos (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m) (away : x ≠ t) : 1 ≤ places x t m := by
  unfold places wrap; omega

/-- On its way from `x` to `t`, a packet goes `length` places in the direction of `way`, and is then at `y`. -/
structure IsHop (up : Int → Bool) (x t m length y : Int) : Prop where
  start : 0 ≤ x ∧ x < m
  goal : 0 ≤ t ∧ t < m
  inside : 0 ≤ y ∧ y < m
  size : 1 ≤ length ∧ length ≤ places x t m
  direction : way up x t m = places x t m ∧ Shifted x length y m ∨ way up x t m = -places x t m ∧ Shifted x (-length) y m

theorem isHop {length : Int} (up : Int → Bool) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m)
    (size : 1 ≤ length ∧ length ≤ places x t m) :
    IsHop up x t m length (wrap (if 0 ≤ way up x t m then x + length else x - length) m) := by
  have ⟨_, _, _, _⟩ := way_spec up hx ht
  have := places_spec up hx ht
  refine ⟨hx, ht, by unfold wrap; omega, size, ?_⟩
  split
  · exact .inl ⟨by omega, by unfold Shifted wrap; omega⟩
  · exact .inr ⟨by omega, by unfold Shifted wrap; omega⟩

theorem IsHop.isLink {length : Int} (hop : IsHop up x t m length y) (within : length ≤ ρ) :
    ∃ port, (0 ≤ port ∧ port < 2 * ρ) ∧ factorNeighbour x port m = y := by
  obtain ⟨_, -, _, ⟨_, short⟩, ⟨-, moved⟩ | ⟨-, moved⟩⟩ := hop <;> unfold Shifted at moved
  all_goals have : length < m := by unfold places at short; omega
  · exact ⟨2 * length - 2, by omega, by unfold factorNeighbour wrap; omega⟩
  · exact ⟨2 * length - 1, by omega, by unfold factorNeighbour wrap; omega⟩

/-- After a hop, the packet has the rest of the same way to go. -/
theorem IsHop.rest {length : Int} (hop : IsHop up x t m length y) :
    way up y t m = (if 0 ≤ way up x t m then places x t m - length else length - places x t m) ∧
      places y t m = places x t m - length := by
  have ⟨hx, ht, hy, _, direction⟩ := hop
  obtain ⟨reaches, _, _, -⟩ := way_spec up hx ht
  suffices onward : way up y t m = _ from ⟨onward, by have := places_spec up hy ht; clear direction; omega⟩
  rcases direction with ⟨_, moved⟩ | ⟨_, moved⟩
  · rw [if_pos (by omega)]; exact way_of_shift up _ hy ht (by unfold Shifted at *; omega) (by omega)
  · rw [if_neg (by omega)]; exact way_of_shift up _ hy ht (by unfold Shifted at *; omega) (by omega)

theorem step_isHop (up : Int → Bool) (order : Int) (positive : 1 ≤ ρ) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m)
    (away : x ≠ t) : IsHop up x t m (hopLength order (places x t m) ρ) (step up order x t m ρ) := by
  have ⟨low, _, high, _⟩ := hopLength_saves_one order positive (places_pos hx ht away)
  have hop := isHop up hx ht ⟨low, high⟩
  have := places_spec up hx ht
  simp only [step]
  split at hop
  · rwa [if_pos ‹_›, show way up x t m = places x t m by omega]
  · rwa [if_neg ‹_›, show -way up x t m = places x t m by omega]

theorem factorDistance_self (positive : 1 ≤ ρ) (side : 0 < m) : factorDistance x x m ρ = 0 := by
  rw [factorDistance, show places x x m = 0 by unfold places wrap; omega, hops_zero positive]

theorem factorDistance_nonneg (positive : 1 ≤ ρ) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m) :
    0 ≤ factorDistance x t m ρ :=
  hops_zero positive ▸ hops_mono positive (by unfold places wrap; omega)

theorem step_is_nearer (up : Int → Bool) (order : Int) (positive : 1 ≤ ρ) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m)
    (away : x ≠ t) : factorDistance (step up order x t m ρ) t m ρ = factorDistance x t m ρ - 1 := by
  rw [factorDistance, (step_isHop up order positive hx ht away).rest.2]
  exact (hopLength_saves_one order positive (places_pos hx ht away)).2.2.2

/-- Each link stays in the factor, and lowers the distance by 1 at most. -/
theorem link_gains_one_at_most {port : Int} (factor : IsFactor m ρ) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m)
    (hport : 0 ≤ port ∧ port < 2 * ρ) :
    let y := factorNeighbour x port m
    (0 ≤ y ∧ y < m) ∧ factorDistance x t m ρ ≤ factorDistance y t m ρ + 1 := by
  intro y
  have ⟨inside, shift, small, moved⟩ : (0 ≤ y ∧ y < m) ∧ ∃ shift, (-ρ ≤ shift ∧ shift ≤ ρ) ∧ Shifted x shift y m := by
    unfold IsFactor at factor
    refine ⟨?_, if port % 2 = 0 then port / 2 + 1 else -(port / 2 + 1), by omega, ?_⟩ <;>
      simp only [y, Shifted, factorNeighbour, wrap] <;> omega
  clear_value y
  refine ⟨inside, ?_⟩
  rw [factorDistance, factorDistance, ← hops_add_reach factor.1]
  exact hops_mono factor.1 (by unfold Shifted at moved; unfold places wrap; omega)

end Hypercycle
