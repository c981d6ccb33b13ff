-- Printed from the Python functions by `python -m topocert.proofs.lean_papers`. Do not edit.
import Python

namespace Printed.CrossedCube

set_option autoImplicit false
set_option linter.unusedVariables false

def is_below (node : Int) (size : Int) : Option Bool := do
  return decide (0 ≤ node ∧ node < size)

def is_in_grid (node : List Int) (shape : List Int) : Option Bool := do
  let mut inside : Bool := true
  for axis in Py.range (Py.len shape) do
    inside := (← (if inside = true then (do (if 0 ≤ (← Py.item node axis) then (do pure (decide ((← Py.item node axis) < (← Py.item shape axis)))) else pure false : Option Bool)) else pure false : Option Bool))
  return inside

def row_major (node : List Int) (shape : List Int) : Option Int := do
  let mut number : Int := 0
  for it'1' in (← Py.zipStrict node shape) do
    let it'2' : Int × Int := it'1'
    let coordinate : Int := it'2'.1
    let side : Int := it'2'.2
    number := number * side + coordinate
  return number

def path_neighbour (node : Int) (port : Int) (n : Int) : Option Int := do
  let moved : Int := node + 1 - 2 * port
  return moved + (if moved < 0 then 1 else 0 : Int) - (if moved ≥ n then 1 else 0 : Int)

def replace (node : List Int) (axis : Int) (value : Int) : Option (List Int) := do
  let coordinates : List Int := node
  let coordinates : List Int ← Py.setItem coordinates axis value
  return coordinates

def mesh_neighbour (node : List Int) (port : Int) (shape : List Int) : Option (List Int) := do
  let axis : Int := port / 2
  return (← replace node axis (← path_neighbour (← Py.item node axis) (port % 2) (← Py.item shape axis)))

def wrap (x : Int) (m : Int) : Option Int := do
  return x + m * (if x < 0 then 1 else 0 : Int) - m * (if x ≥ m then 1 else 0 : Int)

def factor_neighbour (x : Int) (port : Int) (m : Int) : Option Int := do
  let length : Int := port / 2 + 1
  return (← wrap (x + length - 2 * length * (port % 2)) m)

def hypercycle_neighbour (node : List Int) (port : Int) (shape : List Int) (reach : List Int) : Option (List Int) := do
  let mut port : Int := port
  for axis in Py.range (Py.len shape) do
    if port < 2 * (← Py.item reach axis) then
      return (← replace node axis (← factor_neighbour (← Py.item node axis) port (← Py.item shape axis)))
    port := port - 2 * (← Py.item reach axis)
  return node

def ring_neighbour (node : Int) (port : Int) (n : Int) : Option Int := do
  return (← factor_neighbour node port n)

def cube_neighbour (node : Int) (port : Int) : Option Int := do
  return node ^^^ (← Py.shiftLeft 1 port)

def odd_bits (n : Int) : Option Int := do
  return (← Py.shiftLeft 2 (n &&& (-2))) / 3

def neighbour (node : Int) (port : Int) (n : Int) : Option Int := do
  let bit : Int ← Py.shiftLeft 1 port
  return (node ^^^ bit) ^^^ ((node <<< (1 : Nat)) &&& ((← odd_bits n) &&& (bit - 1)))

def fits (r : Int) (s : Int) (n : Int) (wraps : Bool) : Option Bool := do
  return decide (2 * r + s ≤ n ∨ 2 * r + s = n + 1 ∧ min r s > 0 ∧ ¬(wraps = true ∧ s = 2))

def gray (x : Int) : Option Int := do
  return x ^^^ (x >>> (1 : Nat))

def with_axis (short : Int) (r : Int) (x : Int) : Option Int := do
  return short ||| (← Py.shiftLeft (← gray x) r)

def spread (word : Int) (n : Int) : Option Int := do
  let mut moved : Int := 0
  for i in Py.range (n / 2) do
    moved := moved ||| (← Py.shiftLeft ((← Py.shiftRight word i) &&& 1) (2 * i))
  return moved

def origin (copy : Int) (r : Int) (n : Int) : Option Int := do
  let high : Int ← Py.shiftRight copy r
  return (← spread (copy ^^^ (← Py.shiftLeft high r)) n) ||| (← Py.shiftLeft high (2 * r))

def long_label (bit : Int) (r : Int) (s : Int) (n : Int) : Option Int := do
  let label : Int := n - s + bit
  return (if label < 2 * r then label - 1 else label : Int)

def at_labels (short : Int) (long : Int) (r : Int) (s : Int) (n : Int) : Option Int := do
  return (((← spread short n) <<< (1 : Nat)) ||| (← Py.shiftLeft (long >>> (1 : Nat)) (n - s + 1))) ||| (← Py.shiftLeft (long &&& 1) (← long_label 0 r s n))

def overlap_bit (r : Int) (s : Int) (n : Int) : Option Int := do
  return (← (if 2 * r + s > n then (do pure ((← Py.shiftLeft 1 (2 * r)) >>> (1 : Nat))) else pure 0 : Option Int))

def parity_above (word : Int) (n : Int) : Option Int := do
  let mut parity : Int := word >>> (1 : Nat)
  for doubling in Py.range (Py.bitLength n) do
    parity := parity ^^^ (← Py.shiftRight parity (← Py.shiftLeft 1 doubling))
  return parity

def twisted (start : Int) (flips : Int) (overlap : Int) (n : Int) : Option Int := do
  return ((start ^^^ flips) ^^^ (((start <<< (1 : Nat)) &&& (← odd_bits n)) &&& (← parity_above flips n))) ^^^ ((flips >>> (1 : Nat)) &&& overlap)

def image (copy : Int) (short : Int) (long : Int) (r : Int) (s : Int) (n : Int) : Option Int := do
  return (← twisted (← origin copy r n) (← at_labels short long r s n) (← overlap_bit r s n) n)

def place (copy : Int) (node : List Int) (bits : List Int) (long_axis : Int) (n : Int) : Option Int := do
  let mut short : Int := 0
  let mut r : Int := 0
  for axis in Py.range (Py.len bits) do
    if axis ≠ long_axis then
      short ← with_axis short r (← Py.item node axis)
      r := r + (← Py.item bits axis)
  return (← image copy short (← gray (← Py.item node long_axis)) r (← Py.item bits long_axis) n)

def place_line (copy : Int) (node : Int) (s : Int) (n : Int) : Option Int := do
  return (← image copy 0 (← gray node) 0 s n)

def place_cube (copy : Int) (node : Int) (r : Int) (n : Int) : Option Int := do
  return (← image copy (node >>> (1 : Nat)) (node &&& 1) r 1 n)

def second_half (node : Int) (label : Int) (previous : Int) (before_that : Int) (n : Int) : Option Int := do
  let mut node : Int := node
  if before_that ≠ (-1) then
    node ← neighbour (← neighbour (← neighbour node before_that n) previous n) before_that n
  else
    if previous ≠ (-1) then
      node ← neighbour node previous n
  return (← neighbour node label n)

def along_axis (table : (List Int)) (labels : List Int) (n : Int) : Option (List Int) := do
  let mut table : (List Int) := table
  let padded : List Int := [(-1 : Int)] ++ [(-1 : Int)] ++ labels
  for j in List.reverse (Py.range (Py.len labels)) do
    let halfway : (List Int) ← List.mapM (m := Option) (fun (it'1' : Int) => (do second_half it'1' (← Py.item padded (j + 2)) (← Py.item padded (j + 1)) (← Py.item padded j) n)) table
    table := Py.ravel (← Py.zipStrict table halfway)
  return table

def short_label (bit : Int) : Option Int := do
  return 2 * bit + 1

def images (copy : Int) (bits : List Int) (long_axis : Int) (n : Int) : Option (List Int) := do
  let s : Int ← Py.item bits long_axis
  let r : Int := List.sum bits - s
  let mut used : Int := 0
  let mut table : (List Int) := [(← origin copy r n)]
  for axis in Py.range (Py.len bits) do
    if axis = long_axis then
      table ← along_axis table (← List.mapM (m := Option) (fun (bit : Int) => long_label bit r s n) (Py.range s)) n
    else
      table ← along_axis table (← List.mapM (m := Option) (fun (bit : Int) => short_label (used + bit)) (Py.range (← Py.item bits axis))) n
      used := used + (← Py.item bits axis)
  return table

def images_of_cube (copy : Int) (r : Int) (n : Int) : Option (List Int) := do
  let mut table : (List Int) := [(← origin copy r n)]
  for bit in List.reverse (Py.range r) do
    table ← along_axis table [(← short_label bit)] n
  return (← along_axis table [(← long_label 0 r 1 n)] n)

end Printed.CrossedCube
