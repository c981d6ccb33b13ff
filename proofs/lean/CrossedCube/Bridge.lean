import CrossedCube.Programme
import Printed.CrossedCube
/-!
# The printed map and programme compute the plain functions

On natural numbers, and shapes that fit, none of them raises an exception.
-/
namespace CrossedCube
namespace Code
export Printed.CrossedCube (is_below is_in_grid row_major path_neighbour replace mesh_neighbour wrap factor_neighbour
  hypercycle_neighbour ring_neighbour cube_neighbour odd_bits neighbour fits gray with_axis spread origin long_label
  at_labels overlap_bit parity_above twisted image place place_line place_cube second_half along_axis short_label
  images images_of_cube)
end Code

def ints (xs : List Nat) : List Int := xs.map fun (x : Nat) => (x : Int)

/-- The tuple of a function's first `k` values. -/
def listed (k : Nat) (f : Nat → Nat) : List Int := ints ((List.range k).map f)

@[simp] theorem listed_length (k : Nat) (f : Nat → Nat) : (listed k f).length = k := by simp [listed, ints]

theorem listed_get (k : Nat) (f : Nat → Nat) (i : Nat) :
    (listed k f)[i]? = if i < k then some (f i : Int) else none := by
  split <;> simp_all [listed, ints]

theorem listed_item {k i : Nat} (f : Nat → Nat) (h : i < k) : Py.item (listed k f) i = some (f i : Int) := by
  simp only [Py.item_natCast, listed_get, if_pos h]

theorem listed_succ (k : Nat) (f : Nat → Nat) : listed (k + 1) f = listed k f ++ [(f k : Int)] := by
  simp [listed, ints, List.range_succ]

theorem listed_congr {k : Nat} {f g : Nat → Nat} (h : ∀ i < k, f i = g i) : listed k f = listed k g :=
  congrArg ints (List.map_congr_left fun i mem => h i (List.mem_range.mp mem))

theorem shifted_left (a k : Nat) : (a : Int) <<< k = (a <<< k : Nat) := by simp
theorem shifted_right (a k : Nat) : (a : Int) >>> k = (a >>> k : Nat) := by simp
theorem twice (a : Nat) : 2 * (a : Int) = (2 * a : Nat) := rfl

/-- Runs straight-line code on natural numbers. -/
macro "run" "[" rules:Lean.Parser.Tactic.simpLemma,* "]" : tactic => `(tactic|
  simp only [Option.bind_eq_bind, Option.bind_some, Option.pure_def, Py.len_eq, listed_length, Py.shiftLeft_natCast,
    Py.one_shiftLeft_natCast, Py.shiftRight_natCast, Py.natCast_and, Py.natCast_or, Py.natCast_xor,
    Py.natCast_and_ofNat, shifted_left, shifted_right, twice, ↓reduceIte, $rules,*])

/-! ## Words -/

theorem odd_bits_eq (n : Nat) : Code.odd_bits n = some (oddBits n : Int) := by
  have even : (n : Int) &&& -2 = (2 * (n / 2) : Nat) := by
    refine (Py.natCast_and_not n 1).trans (congrArg _ ?_)
    have high : (n ^^^ n % 2) / 2 = n / 2 := by simp [Nat.xor_div_two]
    have low : (n ^^^ n % 2) % 2 = 0 := by simpa using @Nat.xor_mod_two_pow n (n % 2) 1
    rw [Nat.and_one_is_mod]; omega
  run [Code.odd_bits, even, show Py.shiftLeft 2 _ = _ from Py.shiftLeft_natCast 2 _]; rfl

theorem neighbour_eq (u port n : Nat) : Code.neighbour u port n = some (hop n port u : Int) := by
  have mask : ((2 ^ port : Nat) : Int) - 1 = (2 ^ port - 1 : Nat) := by have := Nat.two_pow_pos port; omega
  run [Code.neighbour, odd_bits_eq, mask, hop]

theorem gray_eq (x : Nat) : Code.gray x = some (gray x : Int) := by run [Code.gray, gray]

theorem spread_eq (word n : Nat) : Code.spread word n = some (spread word (n / 2) : Int) := by
  run [Code.spread, show (n : Int) / 2 = (n / 2 : Nat) from rfl]
  rw [Py.forIn_range (fun i => (spread word i : Int)) _ (by rfl) fun i _ => by run [spread]]; rfl

theorem parity_above_eq (word n : Nat) : Code.parity_above word n = some (parity word n : Int) := by
  have length : Py.bitLength n = (bitLength n : Nat) := by by_cases n = 0 <;> simp [Py.bitLength, bitLength, *]
  run [Code.parity_above, length]
  rw [Py.forIn_range (fun i => (parityAbove word i : Int)) _ (by rfl) fun i _ => by run [parityAbove]]; rfl

/-! ## The closed form -/

variable {r s n : Nat}

theorem fits_iff {wraps : Bool} :
    Code.fits r s n wraps = some true ↔ Fits r s n ∧ (wraps → 2 * r + s > n → s ≠ 2) := by
  cases wraps <;> simp [Code.fits, Fits] <;> omega

theorem origin_eq (copy r n : Nat) : Code.origin copy r n = some (origin r n copy : Int) := by
  run [Code.origin, spread_eq, origin]

theorem long_label_eq (fits : Fits r s n) (bit : Nat) :
    Code.long_label bit r s n = some (longLabel r s n bit : Int) := by
  have := fits.long_label bit
  simp only [Code.long_label, Option.pure_def, Option.some.injEq]; split <;> omega

theorem short_label_eq (bit : Nat) : Code.short_label bit = some ((2 * bit + 1 : Nat) : Int) := rfl

theorem image_eq (fits : Fits r s n) (copy short long : Nat) :
    Code.image copy short long r s n = some (image r s n copy short long : Int) := by
  have top : (n : Int) - s + 1 = (n - s + 1 : Nat) := by unfold Fits at fits; omega
  have overlap_eq : Code.overlap_bit r s n = some (overlap r s n : Int) := by
    run [Code.overlap_bit, overlap, ← Int.natCast_add, gt_iff_lt, Int.ofNat_lt]; split <;> rfl
  run [Code.image, Code.at_labels, Code.twisted, origin_eq, spread_eq, overlap_eq, odd_bits_eq, parity_above_eq, top,
    show Code.long_label 0 r s n = _ from long_label_eq fits 0, image, atLabels, twisted]

theorem place_eq {g : Shape} (long : g.long < g.axes) (fits : Fits g.r g.s n) (copy : Nat) (u : Nat → Nat) :
    Code.place copy (listed g.axes u) (listed g.axes g.bits) g.long n = some (g.place n copy u : Int) := by
  run [Code.place]
  rw [Py.forIn_range (fun a => ((g.packed u a : Int), (g.used a : Int))) _ (by rfl)]
  · run [listed_item _ long, gray_eq]; exact image_eq fits ..
  · intro a before
    run [listed_item _ before, Code.with_axis, gray_eq, Shape.packed, Shape.used, ne_eq, Int.natCast_inj]
    by_cases h : a = g.long <;> simp [h]

theorem place_cube_eq (fits : Fits r 1 n) (copy node : Nat) :
    Code.place_cube copy node r n = some (placeCube r n copy node : Int) := by
  run [Code.place_cube, Nat.and_one_is_mod]; exact image_eq fits ..

/-! ## The dynamic programme -/

theorem mapM_ints {f : Int → Option Int} (g : Nat → Nat) (h : ∀ x : Nat, f x = some (g x : Int)) (xs : List Nat) :
    (ints xs).mapM f = some (ints (xs.map g)) := by
  induction xs <;> simp_all [ints]

theorem zipped (f : Nat → Nat) (table : List Nat) :
    ∃ rows, Py.zipStrict (ints table) (ints (table.map f)) = some rows ∧ Py.ravel rows = ints (doubled f table) := by
  refine ⟨_, if_pos (by simp [ints]), ?_⟩
  induction table <;> simp_all [ints, doubled, Py.ravel]

/-- A loop that counts down, and doubles the table each time. -/
theorem forIn_rounds {body : Int → List Int → Option (ForInStep (List Int))} (step : Nat → Nat → Nat) (k : Nat)
    (h : ∀ j < k, ∀ table, body (j : Nat) (ints table) = some (.yield (ints (doubled (step j) table))))
    (table : List Nat) : forIn (Py.range k).reverse (ints table) body = some (ints (rounds step k table)) := by
  induction k generalizing table with
  | zero => rfl
  | succ k ih => simp [Py.range_succ, h k, ih fun j _ => h j (by omega), rounds]

theorem along_axis_eq (table : List Nat) (width : Nat) (label : Nat → Nat) (n : Nat) :
    Code.along_axis (ints table) (listed width label) n = some (ints (rounds (secondHalf n label) width table)) := by
  run [Code.along_axis]
  rw [forIn_rounds (secondHalf n label)]; rfl
  intro j bit table
  obtain ⟨rows, zips, ravels⟩ := zipped (secondHalf n label j) table
  rw [mapM_ints (secondHalf n label j)]
  · run [zips, ravels]
  intro u
  have real (i) : (label i : Int) ≠ -1 := by omega
  have get (i) (h : i ≤ j) : (listed width label)[i]? = some (label i : Int) := by rw [listed_get, if_pos (by omega)]
  simp only [show (j : Int) + 2 = (j + 2 : Nat) from rfl, show (j : Int) + 1 = (j + 1 : Nat) from rfl, Py.item_natCast]
  obtain _ | _ | j := j <;>
    simp (disch := omega) [List.getElem?_cons_zero, get, Code.second_half, real, neighbour_eq, secondHalf, across]

theorem sum_bits (g : Shape) (k : Nat) : (listed k g.bits).sum = (g.used k + if g.long < k then g.s else 0 : Nat) := by
  induction k with
  | zero => rfl
  | succ k ih => rw [listed_succ, List.sum_append, ih]; clear ih; grind [Shape.used]

theorem images_eq {g : Shape} (long : g.long < g.axes) (fits : Fits g.r g.s n) (copy : Nat) :
    Code.images copy (listed g.axes g.bits) g.long n = some (ints (g.table n copy g.axes)) := by
  have short_bits : (listed g.axes g.bits).sum - g.bits g.long = g.r := by rw [sum_bits, if_pos long]; simp
  run [Code.images, listed_item _ long, short_bits, origin_eq]
  rw [Py.forIn_range (fun a => ((g.used a : Int), ints (g.table n copy a))) _ (by rfl)]; rfl
  intro a before
  have labels {f} (h : ∀ j : Nat, f (j : Int) = some (g.label n a j : Int)) (k : Nat) :
      (Py.range k).mapM f = some (listed k (g.label n a)) := mapM_ints _ h _
  run [listed_item _ before, Int.natCast_inj, Shape.table, Shape.used]
  split
  next h => rw [labels fun j => by rw [long_label_eq fits, Shape.label, if_pos h]]; run [along_axis_eq, h]
  next h => rw [labels fun j => by rw [Shape.label, if_neg h]; rfl]; run [along_axis_eq]; rfl

theorem images_of_cube_eq (fits : Fits r 1 n) (copy : Nat) :
    Code.images_of_cube copy r n = some (ints (cubeTable r n copy)) := by
  have one (table) (label : Nat) :
      Code.along_axis (ints table) [(label : Int)] n = some (ints (doubled (hop n label) table)) :=
    along_axis_eq table 1 (fun _ => label) n
  run [Code.images_of_cube, origin_eq, show Code.long_label 0 r 1 n = _ from long_label_eq fits 0]
  rw [show [(origin r n copy : Int)] = ints [origin r n copy] from rfl,
    forIn_rounds (fun j => hop n (2 * j + 1)) r fun j _ table => by run [short_label_eq, one]]
  exact one ..

end CrossedCube
