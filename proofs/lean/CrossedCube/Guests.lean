import CrossedCube.Bridge
/-!
# The printed meshes and tori

Their nodes are tuples of coordinates, numbered in row-major order. Each port changes at most one coordinate,
to an adjacent one.
-/
namespace CrossedCube

theorem is_below_iff {x size : Int} : Code.is_below x size = some true ↔ 0 ≤ x ∧ x < size := by simp [Code.is_below]

theorem below_natCast {x : Int} {size : Nat} (h : Code.is_below x size = some true) : ∃ k : Nat, x = k ∧ k < size :=
  have := is_below_iff.mp h
  ⟨x.toNat, by omega, by omega⟩

/-- `next` takes `x` to itself or to an adjacent coordinate. -/
def Steps (wraps : Bool) (side x : Nat) (next : Option Int) : Prop :=
  ∃ y : Nat, next = some (y : Int) ∧ y < side ∧ (y = x ∨ Adjacent wraps side x y)

theorem path_steps {side x port : Nat} (inside : x < side) (h : port < 2) :
    Steps false side x (Code.path_neighbour x port side) := by
  obtain rfl | rfl : port = 0 ∨ port = 1 := by omega
  · refine ⟨min (x + 1) (side - 1), ?_⟩
    simp only [Code.path_neighbour, Adjacent, Option.pure_def, Option.some.injEq]; grind
  · refine ⟨x - 1, ?_⟩
    simp only [Code.path_neighbour, Adjacent, Option.pure_def, Option.some.injEq]; grind

theorem ring_steps {side x port : Nat} (inside : x < side) (h : port < 2) :
    Steps true side x (Code.factor_neighbour x port side) := by
  obtain rfl | rfl : port = 0 ∨ port = 1 := by omega
  · refine ⟨if x + 1 = side then 0 else x + 1, ?_⟩
    simp [Code.factor_neighbour, Code.wrap, Adjacent]; grind
  · refine ⟨if x = 0 then side - 1 else x - 1, ?_⟩
    simp [Code.factor_neighbour, Code.wrap, Adjacent]; grind

variable {k : Nat} {side u : Nat → Nat}

theorem is_in_grid_eq {node : List Int} (length : node.length = k) :
    Code.is_in_grid node (listed k side) = some (decide (∀ a < k, 0 ≤ node[a]! ∧ node[a]! < side a)) := by
  run [Code.is_in_grid]
  rw [Py.forIn_range (fun i => decide (∀ a < i, 0 ≤ node[a]! ∧ node[a]! < side a)) _ (by rfl)]; rfl
  intro a before
  have item : Py.item node a = some node[a]! := by simp [length, before]
  run [item, listed_item _ before, Nat.forall_lt_succ_right, Bool.decide_and]
  generalize decide (∀ b < a, 0 ≤ node[b]! ∧ node[b]! < side b) = so_far, node[a]! = x
  cases so_far <;> by_cases h : 0 ≤ x <;> simp [h]

theorem listed_in_grid (inside : ∀ a, u a < side a) : Code.is_in_grid (listed k u) (listed k side) = some true := by
  rw [is_in_grid_eq (listed_length ..), Option.some.injEq, decide_eq_true_eq]
  intro a before
  simp only [List.getElem!_eq_getElem?_getD, listed_get, if_pos before]
  simpa using inside a

theorem coordinates {node : List Int} (length : node.length = k) (positive : ∀ a, 0 < side a)
    (h : Code.is_in_grid node (listed k side) = some true) :
    ∃ u, node = listed k u ∧ (∀ a, u a < side a) ∧ ∀ a ≥ k, u a = 0 := by
  rw [is_in_grid_eq length, Option.some.injEq, decide_eq_true_eq] at h
  refine ⟨fun a => if a < k then node[a]!.toNat else 0, List.ext_getElem? fun a => ?_, fun a => ?_, by grind⟩
  · rw [listed_get]; have := h a; grind
  · have := h a; have := positive a; grind

theorem replace_eq {axis : Nat} (before : axis < k) (x : Nat) :
    Code.replace (listed k u) axis x = some (listed k (moved u axis x)) := by
  run [Code.replace, Py.setItem_natCast (xs := listed k u) (i := axis) (by simpa), Option.some.injEq]
  refine List.ext_getElem? fun a => ?_
  simp only [List.getElem?_set, listed_get, listed_length, moved]; grind

theorem mesh_neighbour_eq {port : Nat} (h : port < 2 * k) :
    Code.mesh_neighbour (listed k u) port (listed k side) =
      (Code.path_neighbour (u (port / 2)) (port % 2 : Nat) (side (port / 2))).bind
        (Code.replace (listed k u) (port / 2 : Nat)) := by
  run [Code.mesh_neighbour, show (port : Int) / 2 = (port / 2 : Nat) from rfl,
    listed_item _ (show port / 2 < k by omega)]
  rfl

theorem torus_neighbour_eq {port : Nat} (h : port < 2 * k) :
    Code.hypercycle_neighbour (listed k u) port (listed k side) (List.replicate k 1) =
      (Code.factor_neighbour (u (port / 2)) (port % 2 : Nat) (side (port / 2))).bind
        (Code.replace (listed k u) (port / 2 : Nat)) := by
  obtain ⟨y, steps⟩ : ∃ y, Code.factor_neighbour (u (port / 2)) (port % 2 : Nat) (side (port / 2)) = some y := ⟨_, rfl⟩
  have replaces : Code.replace (listed k u) (port / 2 : Nat) y = some ((listed k u).set (port / 2) y) := by
    run [Code.replace, Py.setItem_natCast (xs := listed k u) (i := port / 2) (by simp; omega)]
  run [Code.hypercycle_neighbour, steps, replaces, Option.bind_eq_some_iff]
  refine Py.forIn_range_invariant k (fun a state => a ≤ port / 2 ∧ state = (none, (port : Int) - 2 * a)) _
    (by simp) ?_ (by omega)
  rintro a before _ ⟨reached, rfl⟩
  have reach : Py.item (List.replicate k (1 : Int)) a = some 1 := by simp [before]
  simp only [reach, listed_item _ before, Option.bind_some]
  by_cases here : a = port / 2
  · subst here
    rw [if_pos (by omega), show (port : Int) - 2 * (port / 2 : Nat) = (port % 2 : Nat) by omega, steps,
      Option.bind_some, replaces]
    exact .inr ⟨_, rfl, rfl⟩
  · rw [if_neg (by omega)]
    exact .inl ⟨_, rfl, by omega, by congr 1; omega⟩

theorem row_major_eq (g : Shape) (u : Nat → Nat) (k : Nat) :
    Code.row_major (listed k u) (listed k (2 ^ g.bits ·)) = some (g.number u k : Int) := by
  run [Code.row_major, Py.zipStrict]
  rw [Py.forIn_eq_foldl (fun (number : Int) (row : Int × Int) => number * row.2 + row.1) (by intros; rfl)]
  run [Option.some.injEq]
  induction k with
  | zero => rfl
  | succ k ih => rw [listed_succ, listed_succ, List.zip_append (by simp), List.foldl_append, ih]; simp [Shape.number]

end CrossedCube
