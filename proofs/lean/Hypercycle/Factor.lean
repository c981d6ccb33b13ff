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

/-- A hop goes `length` of the places that are left, in the direction of `way`. -/
theorem step_spec (up : Int → Bool) (order : Int) (positive : 1 ≤ ρ) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m)
    (away : x ≠ t) :
    let w := way up x t m; let y := step up order x t m ρ; let length := hopLength order (places x t m) ρ
    (0 ≤ y ∧ y < m) ∧ (1 ≤ length ∧ length ≤ ρ ∧ length ≤ places x t m) ∧
      (w = places x t m ∧ Shifted x length y m ∨ w = -places x t m ∧ Shifted x (-length) y m) := by
  have ⟨reaches, low, high, _⟩ := way_spec up hx ht
  have size := places_of_shift _ hx ht reaches ⟨low, high⟩
  have ⟨_, _, _, _⟩ := hopLength_saves_one order positive (show 1 ≤ places x t m by unfold Shifted at reaches; omega)
  simp only [step]
  split
  · rw [show way up x t m = places x t m by omega]; unfold Shifted wrap; omega
  · rw [show way up x t m = -places x t m by omega, Int.neg_neg]; unfold Shifted wrap; omega

theorem step_is_a_link (up : Int → Bool) (order : Int) (factor : IsFactor m ρ) (hx : 0 ≤ x ∧ x < m)
    (ht : 0 ≤ t ∧ t < m) (away : x ≠ t) :
    step up order x t m ρ ≠ x ∧ ∃ port, (0 ≤ port ∧ port < 2 * ρ) ∧ factorNeighbour x port m = step up order x t m ρ := by
  have ⟨inside, size, direction⟩ := step_spec up order factor.1 hx ht away
  generalize hopLength order (places x t m) ρ = length at *
  unfold IsFactor at factor; unfold Shifted at direction
  refine ⟨by omega, ?_⟩
  rcases direction with _ | _
  · exact ⟨2 * length - 2, by omega, by unfold factorNeighbour wrap; omega⟩
  · exact ⟨2 * length - 1, by omega, by unfold factorNeighbour wrap; omega⟩

theorem factorDistance_self (positive : 1 ≤ ρ) (side : 0 < m) : factorDistance x x m ρ = 0 := by
  rw [factorDistance, show places x x m = 0 by unfold places wrap; omega, hops_zero positive]

theorem factorDistance_nonneg (positive : 1 ≤ ρ) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m) :
    0 ≤ factorDistance x t m ρ :=
  hops_zero positive ▸ hops_mono positive (by unfold places wrap; omega)

theorem step_is_nearer (up : Int → Bool) (order : Int) (positive : 1 ≤ ρ) (hx : 0 ≤ x ∧ x < m) (ht : 0 ≤ t ∧ t < m)
    (away : x ≠ t) : factorDistance (step up order x t m ρ) t m ρ = factorDistance x t m ρ - 1 := by
  have ⟨inside, size, direction⟩ := step_spec up order positive hx ht away
  have ⟨reaches, low, high, _⟩ := way_spec up hx ht
  have left : places (step up order x t m ρ) t m = places x t m - hopLength order (places x t m) ρ := by
    generalize hopLength order (places x t m) ρ = length at *
    rcases direction with ⟨_, moved⟩ | ⟨_, moved⟩ <;> unfold Shifted at reaches moved
    · rw [places_of_shift (places x t m - length) inside ht (by unfold Shifted; omega) (by omega)]; omega
    · rw [places_of_shift (length - places x t m) inside ht (by unfold Shifted; omega) (by omega)]; omega
  rw [factorDistance, left]
  exact (hopLength_saves_one order positive (by omega)).2.2.2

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
