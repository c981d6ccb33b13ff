import CrossedCube.Guests
/-!
# Disjoint tori and meshes fill the crossed cube, for every n

The torus theorem of Lai, Tsai, Hsu and Li, and their dynamic programme. `Code.f` is the printed Python function
`f`, and `= some _` says that it returns without an exception. The arguments are those that `construct` and the
families' builders pass, except that the long axis may be any axis with which the shape fits.

The programme's tables are lists of unbounded integers here. It runs on 64-bit arrays, and only for `n ≤ 62`.
-/
namespace CrossedCube

/-! ## What is claimed -/

/-- A network as its family builds it. A port that leads to the node itself is no link. -/
structure Guest (Node : Type) where
  /-- There are `2 ^ bits` nodes. -/
  bits : Nat
  has : Node → Prop
  number : Node → Option Int
  ports : Nat
  neighbour : Node → Int → Option Node

/-- The crossed cube of `n` dimensions has room for `2 ^ (n - bits)` copies of a guest. -/
def Guest.HasCopy {Node : Type} (guest : Guest Node) (n copy : Nat) : Prop := copy < 2 ^ (n - guest.bits)

/-- `place` fills the crossed cube of `n` dimensions with disjoint copies of the guest, each with dilation 1. -/
structure Fills {Node : Type} (guest : Guest Node) (n : Nat) (place : Int → Node → Option Int) : Prop where
  /-- Each node of each copy lands on a node of the cube. -/
  inside : ∀ copy u, guest.HasCopy n copy → guest.has u →
    ∃ image, place copy u = some image ∧ Code.is_below image (2 ^ n : Nat) = some true
  /-- No two land on the same node, whether of one copy or of two. -/
  disjoint : ∀ copy u other v, guest.HasCopy n copy → guest.has u → guest.HasCopy n other → guest.has v →
    place copy u = place other v → copy = other ∧ u = v
  /-- Each link lands on a link: one of the cube's `n` ports leads from the one image to the other. -/
  links : ∀ copy u, guest.HasCopy n copy → guest.has u → ∀ port < guest.ports,
    ∃ v, guest.neighbour u port = some v ∧ guest.has v ∧
      (v = u ∨ ∃ label < n, (place copy u).bind (Code.neighbour · (label : Nat) n) = place copy v)

/-- For each copy, `images` gives a table with one entry for each node, and that entry is the node's place. -/
def Tabulates {Node : Type} (guest : Guest Node) (n : Nat) (images : Int → Option (List Int))
    (place : Int → Node → Option Int) : Prop :=
  ∀ copy, guest.HasCopy n copy → ∃ table, images copy = some table ∧ table.length = 2 ^ guest.bits ∧
    ∀ u, guest.has u → ∃ number : Nat, guest.number u = some (number : Int) ∧ table[number]? = place copy u

/-! ## The guests -/

def sides (bits : List Nat) : List Int := ints (bits.map (2 ^ ·))

/-- The torus, or without `wraps` the mesh, whose sides are these powers of two. -/
def grid (bits : List Nat) (wraps : Bool) : Guest (List Int) where
  bits := bits.sum
  has node := node.length = bits.length ∧ Code.is_in_grid node (sides bits) = some true
  number node := Code.row_major node (sides bits)
  ports := 2 * bits.length
  neighbour node port :=
    if wraps then Code.hypercycle_neighbour node port (sides bits) (List.replicate bits.length 1)
    else Code.mesh_neighbour node port (sides bits)

/-- A network whose `2 ^ bits` nodes are their own numbers. -/
def onIntegers (bits ports : Nat) (neighbour : Int → Int → Option Int) : Guest Int :=
  { bits, ports, neighbour, has := (Code.is_below · (2 ^ bits : Nat) = some true), number := some }

/-- The ring, or without `wraps` the path, of `2 ^ s` nodes. -/
def line (s : Nat) (wraps : Bool) : Guest Int := onIntegers s 2 fun node port =>
  if wraps then Code.ring_neighbour node port (2 ^ s : Nat) else Code.path_neighbour node port (2 ^ s : Nat)

def hypercube (dimensions : Nat) : Guest Int := onIntegers dimensions dimensions Code.cube_neighbour

/-! ## Lemmas that the theorems share -/

theorem is_below_natCast {x size : Nat} (h : x < size) : Code.is_below x size = some true :=
  is_below_iff.mpr (by omega)

theorem Linked.printed {n u v : Nat} :
    Linked n u v → ∃ label < n, (some (u : Int)).bind (Code.neighbour · (label : Nat) n) = some (v : Int)
  | ⟨label, port, leads⟩ => ⟨label, port, by rw [Option.bind_some, neighbour_eq, leads]⟩

theorem shape_of {bits : List Nat} {long n : Nat} {wraps : Bool} (axis : long < bits.length)
    (fits : Code.fits ((ints bits).sum - bits[long]) bits[long] n wraps = some true) :
    ∃ g : Shape, g.axes = bits.length ∧ g.long = long ∧ ints bits = listed g.axes g.bits ∧
      sides bits = listed g.axes (2 ^ g.bits ·) ∧ bits.sum = g.r + g.s ∧
      Fits g.r g.s n ∧ (wraps → 2 * g.r + g.s > n → g.s ≠ 2) := by
  let g : Shape := ⟨bits.length, (bits[·]!), long⟩
  have all : (List.range g.axes).map g.bits = bits := List.ext_getElem (by simp [g]) (by simp +contextual [g])
  have listing : ints bits = listed g.axes g.bits := congrArg ints all.symm
  have total : (ints bits).sum = (g.r + g.s : Nat) := by rw [listing, sum_bits, if_pos axis]
  have cast (xs : List Nat) : (ints xs).sum = xs.sum := by induction xs <;> simp_all [ints]
  rw [total, show bits[long] = g.s by simp [g, Shape.s, axis], Int.natCast_add, Int.add_sub_cancel] at fits
  refine ⟨g, rfl, rfl, listing, ?_, by have := cast bits; omega, fits_iff.mp fits⟩
  exact (congrArg sides all.symm).trans (by simp [sides, listed, Function.comp_def])

/-! ## The theorems -/

section Grids
variable (bits : List Nat) (wraps : Bool) (long n : Nat) (axis : long < bits.length)
  (fits : Code.fits ((ints bits).sum - bits[long]) bits[long] n wraps = some true)
include fits

/-- **The torus theorem.** Disjoint copies of each torus or mesh that fits fill the crossed cube, with dilation 1. -/
theorem grids_fill_the_cube : Fills (grid bits wraps) n (Code.place · · (ints bits) long n) := by
  obtain ⟨g, axes, rfl, listing, shape, total, fits, closes⟩ := shape_of axis fits
  have placed := place_eq (axes ▸ axis) fits
  have copies {copy} (h : (grid bits wraps).HasCopy n copy) : g.HasCopy n copy :=
    ⟨fits, by rwa [Nat.sub_sub, ← total]⟩
  have nodes {node} (h : (grid bits wraps).has node) :=
    coordinates (h.1.trans axes.symm) (fun _ => Nat.two_pow_pos _) (shape ▸ h.2)
  rw [listing]
  constructor
  · intro copy _ c h
    obtain ⟨u, rfl, hu, -⟩ := nodes h
    exact ⟨_, placed .., is_below_natCast ((copies c).codes hu).image_lt⟩
  · intro copy _ other _ c h c' h' same
    obtain ⟨u, rfl, hu, -⟩ := nodes h
    obtain ⟨v, rfl, hv, -⟩ := nodes h'
    simp only [placed, Option.some.injEq, Int.natCast_inj] at same
    exact ((copies c).place_injective (copies c') hu hv same).imp_right listed_congr
  · intro copy _ c h port (exists_ : port < 2 * bits.length)
    obtain ⟨u, rfl, hu, -⟩ := nodes h
    rw [← axes] at exists_
    have before : port / 2 < g.axes := by omega
    obtain ⟨y, leads, inside, step⟩ : ∃ y, (grid bits wraps).neighbour (listed g.axes u) port =
        some (listed g.axes (moved u (port / 2) y)) ∧ y < 2 ^ g.bits (port / 2) ∧
        (y = u (port / 2) ∨ Adjacent wraps (2 ^ g.bits (port / 2)) (u (port / 2)) y) := by
      simp only [grid, shape, ← axes, mesh_neighbour_eq exists_, torus_neighbour_eq exists_]
      cases wraps
      · obtain ⟨y, leads, rest⟩ := path_steps (hu (port / 2)) (Nat.mod_lt port Nat.two_pos)
        exact ⟨y, by rw [if_neg Bool.false_ne_true, leads]; exact replace_eq before y, rest⟩
      · obtain ⟨y, leads, rest⟩ := ring_steps (hu (port / 2)) (Nat.mod_lt port Nat.two_pos)
        exact ⟨y, by rw [if_pos rfl, leads]; exact replace_eq before y, rest⟩
    refine ⟨_, leads, ⟨by simpa, shape ▸ listed_in_grid (Shape.Has.moved hu inside)⟩, step.imp ?_ fun adjacent => ?_⟩
    · rintro rfl; rw [moved_self]
    · simp only [placed]; exact ((copies c).linked hu before closes inside adjacent).printed

/-- **The dynamic programme** gives that same map. -/
theorem programme_gives_the_grids :
    Tabulates (grid bits wraps) n (Code.images · (ints bits) long n) (Code.place · · (ints bits) long n) := by
  obtain ⟨g, axes, rfl, listing, shape, total, fits, -⟩ := shape_of axis fits
  intro copy h
  have c : g.HasCopy n copy := ⟨fits, by rwa [Nat.sub_sub, ← total]⟩
  have long : g.long < g.axes := axes ▸ axis
  rw [listing]
  refine ⟨_, images_eq long fits copy, by simp [ints, Shape.table_length, long, grid, total], fun _ h => ?_⟩
  obtain ⟨u, rfl, hu, rest⟩ := coordinates (h.1.trans axes.symm) (fun _ => Nat.two_pow_pos _) (shape ▸ h.2)
  refine ⟨g.number u g.axes, by simp only [grid, shape, row_major_eq], ?_⟩
  simp [place_eq long fits, ints, c.table_get (Nat.le_refl _) hu rest]

end Grids

section Lines
variable (s n : Nat) (wraps : Bool) (fits : Code.fits 0 s n wraps = some true)
include fits

/-- A ring or path is placed as a grid of one axis. -/
theorem line_as_grid : ∃ g : Shape, g = ⟨1, fun _ => s, 0⟩ ∧ 2 * g.r + g.s ≤ n ∧
    (∀ copy, (line s wraps).HasCopy n copy → g.HasCopy n copy) ∧
    ∀ (copy : Nat) u, Code.place_line copy (u 0 : Nat) s n = some (g.place n copy u : Int) := by
  have fits := ((fits_iff (r := 0)).mp fits).1
  refine ⟨_, rfl, show 2 * 0 + s ≤ n by unfold Fits at fits; omega, fun _ h => ⟨fits, h⟩, fun copy u => ?_⟩
  run [Code.place_line, gray_eq]; exact image_eq fits copy 0 _

/-- Disjoint copies of each ring or path that fits fill the crossed cube, with dilation 1. -/
theorem lines_fill_the_cube : Fills (line s wraps) n (Code.place_line · · s n) := by
  obtain ⟨g, rfl, loose, copies, placed⟩ := line_as_grid s n wraps fits
  constructor
  · intro copy _ c h
    obtain ⟨x, rfl, hx⟩ := below_natCast h
    exact ⟨_, placed copy fun _ => x, is_below_natCast ((copies _ c).codes fun _ => hx).image_lt⟩
  · intro copy _ other _ c h c' h' same
    obtain ⟨x, rfl, hx⟩ := below_natCast h
    obtain ⟨y, rfl, hy⟩ := below_natCast h'
    simp only [placed _ fun _ => x, placed _ fun _ => y, Option.some.injEq, Int.natCast_inj] at same
    exact ((copies _ c).place_injective (copies _ c') (fun _ => hx) (fun _ => hy) same).imp_right
      fun equal => congrArg _ (equal 0 Nat.one_pos)
  · intro copy _ c h port exists_
    obtain ⟨x, rfl, hx⟩ := below_natCast h
    obtain ⟨y, leads, inside, step⟩ : Steps wraps (2 ^ s) x ((line s wraps).neighbour x port) := by
      cases wraps
      · exact path_steps hx exists_
      · exact ring_steps hx exists_
    refine ⟨_, leads, is_below_natCast inside, step.imp (congrArg _) fun adjacent => ?_⟩
    have := ((copies _ c).linked (u := fun _ => x) (fun _ => hx) Nat.one_pos (by omega) inside adjacent).printed
    rwa [← placed, ← placed] at this

/-- The dynamic programme on one axis gives that map. -/
theorem programme_gives_the_lines :
    Tabulates (line s wraps) n (Code.images · [(s : Int)] 0 n) (Code.place_line · · s n) := by
  obtain ⟨g, rfl, -, copies, placed⟩ := line_as_grid s n wraps fits
  intro copy h
  have c := copies _ h
  refine ⟨_, images_eq Nat.one_pos c.fits copy,
    by simp [ints, Shape.table_length, Shape.used, line, onIntegers], fun _ h => ?_⟩
  obtain ⟨x, rfl, hx⟩ := below_natCast h
  have entry := c.table_get (u := moved (fun _ => 0) 0 x) (Nat.le_refl _)
    (Shape.Has.moved (fun _ => Nat.two_pow_pos _) hx) (by grind [moved])
  refine ⟨x, rfl, Eq.trans ?_ (placed copy (moved (fun _ => 0) 0 x)).symm⟩
  simp only [Shape.number, Nat.zero_mul, Nat.zero_add, moved_at] at entry
  simp [ints, entry]

end Lines

section Hypercubes
variable (r n : Nat) (fits : Code.fits r 1 n true = some true)
include fits

/-- Disjoint copies of each hypercube that fits fill the crossed cube, with dilation 1. -/
theorem hypercubes_fill_the_cube : Fills (hypercube (r + 1)) n (Code.place_cube · · r n) := by
  have fits := ((fits_iff (s := 1)).mp fits).1
  have placed := place_cube_eq fits
  constructor
  · intro copy _ c h
    obtain ⟨u, rfl, hu⟩ := below_natCast h
    exact ⟨_, placed .., is_below_natCast (cube_codes fits c hu).image_lt⟩
  · intro copy _ other _ c h c' h' same
    obtain ⟨u, rfl, hu⟩ := below_natCast h
    obtain ⟨v, rfl, hv⟩ := below_natCast h'
    simp only [placed, Option.some.injEq, Int.natCast_inj] at same
    have := (cube_codes fits c hu).image_injective (cube_codes fits c' hv) same
    omega
  · intro copy _ c h port exists_
    obtain ⟨u, rfl, hu⟩ := below_natCast h
    refine ⟨(u ^^^ 2 ^ port : Nat), by run [hypercube, onIntegers, Code.cube_neighbour],
      is_below_natCast (flip_lt hu exists_), .inr ?_⟩
    simp only [placed]; exact (cube_linked (cube_codes fits c hu) exists_).printed

/-- The dynamic programme, bit by bit, gives that map. -/
theorem programme_gives_the_hypercubes :
    Tabulates (hypercube (r + 1)) n (Code.images_of_cube · r n) (Code.place_cube · · r n) := by
  have fits := ((fits_iff (s := 1)).mp fits).1
  intro copy c
  refine ⟨_, images_of_cube_eq fits copy, by simp [ints, cubeTable_length, hypercube, onIntegers], fun _ h => ?_⟩
  obtain ⟨u, rfl, hu⟩ := below_natCast h
  exact ⟨u, rfl, by simp [place_cube_eq fits, ints, cubeTable_get (cube_codes fits c hu)]⟩

end Hypercubes

/-- Every torus that the paper's abstract allows fits. Its longest side has `s` bits, and it has `2 ^ m` copies. -/
theorem the_papers_shapes_fit (s m n : Int) (copies : 1 ≤ m ∧ m ≤ (n + 1) / 2 - 1) (side : 2 ≤ s ∧ s ≤ n - m)
    (longest : if n = 2 * m + 3 then s ≥ 3 else s ≥ n - 2 * m - 1) : Code.fits (n - m - s) s n true = some true := by
  simp [Code.fits]; split at longest <;> omega

/-! ## The hypotheses can be met -/

/-- Two 8 × 4 tori fill the cube of 6 dimensions. The layout is tight. -/
example : Fills (grid [3, 2] true) 6 (Code.place · · [3, 2] 0 6) :=
  grids_fill_the_cube [3, 2] true 0 6 (by decide) (by decide)

example : (grid [3, 2] true).HasCopy 6 1 ∧ (grid [3, 2] true).has [7, 3] ∧
    (grid [3, 2] true).neighbour [7, 3] 0 = some [0, 3] := by
  simp only [Guest.HasCopy, grid]; decide

example := grids_fill_the_cube [1000, 3000, 1000] true 1 7000 (by decide) (by decide)
example := lines_fill_the_cube 100 100 true (by decide)
example := hypercubes_fill_the_cube 50 100 (by decide)

end CrossedCube
