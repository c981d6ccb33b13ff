import Hypercycle.Factor

/-! # From one factor to a product of any number of them: correct the first coordinate that differs -/
namespace Hypercycle

/-- Coordinate `i`. It is only ever read where it exists. -/
def coord (a : List Int) (i : Nat) : Int := a.getD i 0

/-- The sides and reaches of `hypercycle:…` and `torus:…`, in any number of dimensions. -/
def IsHypercycle (shape reach : List Int) : Prop :=
  reach.length = shape.length ∧ ∀ i < shape.length, IsFactor (coord shape i) (coord reach i)

abbrev OnAxis (shape : List Int) (i : Nat) (x : Int) : Prop := 0 ≤ x ∧ x < coord shape i

def InGrid (shape a : List Int) : Prop := a.length = shape.length ∧ ∀ i < shape.length, OnAxis shape i (coord a i)

def firstDifference : List Int → List Int → Nat
  | x :: a, y :: b => if x = y then firstDifference a b + 1 else 0
  | _, _ => 0

/-- f 0 + … + f (n - 1). -/
def total (f : Nat → Int) : Nat → Int
  | 0 => 0
  | n + 1 => total f n + f n

/-- The sum over the axes of `measure axis x t`, where `x` and `t` are the two coordinates. -/
def overAxes (measure : Nat → Int → Int → Int) (shape a dst : List Int) : Int :=
  total (fun i => measure i (coord a i) (coord dst i)) shape.length

variable {shape reach a b dst : List Int} {i j n : Nat} {y : Int} {f g : Nat → Int}

theorem coord_set (inside : i < a.length) : coord (a.set i y) j = if j = i then y else coord a j := by
  grind [coord]

theorem InGrid.set (grid : InGrid shape a) (axis : i < shape.length) (inside : OnAxis shape i y) :
    InGrid shape (a.set i y) :=
  ⟨by simpa using grid.1, fun j hj => by rw [coord_set (grid.1 ▸ axis)]; have := grid.2 j hj; grind⟩

theorem firstDifference_spec : ∀ {a b : List Int}, a.length = b.length → a ≠ b →
    firstDifference a b < a.length ∧ coord a (firstDifference a b) ≠ coord b (firstDifference a b) ∧
      ∀ j < firstDifference a b, coord a j = coord b j
  | [], [], _, differ => (differ rfl).elim
  | x :: a, y :: b, length, differ => by
    by_cases same : x = y
    · have ⟨inside, here, before⟩ := firstDifference_spec (a := a) (b := b) (by simpa using length) (by simp_all)
      rw [firstDifference, if_pos same]
      exact ⟨by simpa, here, fun | 0, _ => same | j + 1, _ => before j (by omega)⟩
    · rw [firstDifference, if_neg same]
      exact ⟨by simp, same, nofun⟩

theorem set_ne (inside : i < a.length) (moved : y ≠ coord a i) : a.set i y ≠ a := fun same => by
  have := coord_set (y := y) (j := i) inside
  simp_all

theorem firstDifference_set (inside : i < a.length) (moved : y ≠ coord a i) : firstDifference a (a.set i y) = i := by
  have := (firstDifference_spec (by simp) (set_ne inside moved).symm).2.1
  rw [coord_set inside] at this
  grind

theorem firstDifference_comm : ∀ a b : List Int, firstDifference a b = firstDifference b a
  | [], [] | [], _ :: _ | _ :: _, [] => rfl
  | x :: a, y :: b => by simp only [firstDifference, firstDifference_comm a b, eq_comm]

/-- Correcting the first coordinate that differs leaves those before it right. -/
theorem firstDifference_mono (length : a.length = dst.length) (away : a ≠ dst)
    (still : a.set (firstDifference a dst) y ≠ dst) :
    firstDifference a dst ≤ firstDifference (a.set (firstDifference a dst) y) dst := by
  have ⟨inside, _, before⟩ := firstDifference_spec length away
  have differs := (firstDifference_spec (by simpa using length) still).2.1
  rw [coord_set inside] at differs
  grind

/-! ## Sums over the axes -/

theorem total_congr (same : ∀ j < n, f j = g j) : total f n = total g n := by
  induction n <;> grind [total]

theorem total_change (axis : i < n) (others : ∀ j, j ≠ i → g j = f j) : total g n = total f n - f i + g i := by
  induction n with
  | zero => omega
  | succ n ih =>
    by_cases last : i = n
    · have := total_congr (n := n) fun j _ => others j (by omega)
      grind [total]
    · grind [total]

theorem total_mono (nonneg : ∀ j < n, 0 ≤ f j) (fewer : i ≤ n) : total f i ≤ total f n := by
  induction n <;> grind [total]

theorem total_eq_sum (a : List Int) : total (coord a) a.length = a.sum := by
  suffices ∀ n ≤ a.length, total (coord a) n = (a.take n).sum by simpa using this _ (Nat.le_refl _)
  intro n inside
  induction n with
  | zero => rfl
  | succ n ih =>
    rw [total, ih (by omega), List.take_succ_eq_append_getElem inside, List.sum_append]
    simp [coord, List.getElem?_eq_getElem inside]

/-- Ports are numbered axis by axis. -/
theorem axis_of_port {port : Int} (low : 0 ≤ port) (high : port < 2 * total f n) :
    ∃ i < n, ∃ p, (0 ≤ p ∧ p < 2 * f i) ∧ port = 2 * total f i + p := by
  induction n with
  | zero => grind [total]
  | succ n ih =>
    by_cases earlier : port < 2 * total f n
    · have ⟨i, _, found⟩ := ih earlier
      exact ⟨i, by omega, found⟩
    · exact ⟨n, by omega, port - 2 * total f n, by grind [total], by omega⟩

variable {measure : Nat → Int → Int → Int}

theorem overAxes_set (grid : InGrid shape a) (axis : i < shape.length) :
    overAxes measure shape (a.set i y) dst =
      overAxes measure shape a dst - measure i (coord a i) (coord dst i) + measure i y (coord dst i) := by
  have inside : i < a.length := grid.1 ▸ axis
  rw [overAxes, total_change axis (fun j other => by rw [coord_set inside, if_neg other]), coord_set inside, if_pos rfl]
  rfl

theorem total_zero (zero : ∀ j < n, f j = 0) : total f n = 0 := by
  induction n <;> grind [total]

end Hypercycle
