-- Printed from the Python functions by `python -m topocert.proofs.lean_papers`. Do not edit.
import Python

namespace Printed.Hypercycle

set_option autoImplicit false
set_option linter.unusedVariables false

def is_in_grid (node : List Int) (shape : List Int) : Option Bool := do
  let mut inside : Bool := true
  for axis in Py.range (Py.len shape) do
    inside := (← (if inside = true then (do (if 0 ≤ (← Py.item node axis) then (do pure (decide ((← Py.item node axis) < (← Py.item shape axis)))) else pure false : Option Bool)) else pure false : Option Bool))
  return inside

def wrap (x : Int) (m : Int) : Option Int := do
  return x + m * (if x < 0 then 1 else 0 : Int) - m * (if x ≥ m then 1 else 0 : Int)

def factor_neighbour (x : Int) (port : Int) (m : Int) : Option Int := do
  let length : Int := port / 2 + 1
  return (← wrap (x + length - 2 * length * (port % 2)) m)

def replace (node : List Int) (axis : Int) (value : Int) : Option (List Int) := do
  let coordinates : List Int := node
  let coordinates : List Int ← Py.setItem coordinates axis value
  return coordinates

def hypercycle_neighbour (node : List Int) (port : Int) (shape : List Int) (reach : List Int) : Option (List Int) := do
  let mut port : Int := port
  for axis in Py.range (Py.len shape) do
    if port < 2 * (← Py.item reach axis) then
      return (← replace node axis (← factor_neighbour (← Py.item node axis) port (← Py.item shape axis)))
    port := port - 2 * (← Py.item reach axis)
  return node

def path_neighbour (node : Int) (port : Int) (n : Int) : Option Int := do
  let moved : Int := node + 1 - 2 * port
  return moved + (if moved < 0 then 1 else 0 : Int) - (if moved ≥ n then 1 else 0 : Int)

def mesh_neighbour (node : List Int) (port : Int) (shape : List Int) : Option (List Int) := do
  let axis : Int := port / 2
  return (← replace node axis (← path_neighbour (← Py.item node axis) (port % 2) (← Py.item shape axis)))

def port_count (reach : List Int) : Option Int := do
  return 2 * List.sum reach

def first_difference (node : List Int) (dst : List Int) : Option Int := do
  for axis in Py.range (Py.len node - 1) do
    if (← Py.item node axis) ≠ (← Py.item dst axis) then
      return axis
  return Py.len node - 1

def tie_goes_up (x : Int) (m : Int) (rho : Int) (tie : Int) : Option Bool := do
  if tie = 1 then
    return true
  if tie = 2 then
    return decide (x % 2 = 0)
  if tie = 3 then
    return decide (2 * x < m)
  return decide ((← Py.mod x (2 * rho)) < rho)

def way (x : Int) (t : Int) (m : Int) (rho : Int) (tie : Int) : Option Int := do
  let up : Int ← wrap (t - x) m
  if (← (if 2 * up < m then pure true else (if 2 * up = m then tie_goes_up x m rho tie else pure false : Option Bool) : Option Bool)) = true then
    return up
  return up - m

def short_hop (places : Int) (rho : Int) : Option Int := do
  return (← Py.mod (places - 1) rho) + 1

def clamp (places : Int) (longest : Int) : Option Int := do
  return max (-longest) (min places longest)

def greedy_step (x : Int) (t : Int) (m : Int) (rho : Int) (tie : Int) (order : Int) : Option Int := do
  let places : Int ← way x t m rho tie
  let longest : Int := (← (if order = 0 then pure rho else short_hop (Py.abs places) rho : Option Int))
  return (← wrap (x + (← clamp places longest)) m)

def e_cube (node : List Int) (dst : List Int) (shape : List Int) (reach : List Int) (tie : Int) (order : Int) : Option (List Int) := do
  let i : Int ← first_difference node dst
  return (← replace node i (← greedy_step (← Py.item node i) (← Py.item dst i) (← Py.item shape i) (← Py.item reach i) tie order))

def e_cube_by_default (given'0 : List Int) (given'1 : List Int) (given'2 : List Int) (given'3 : List Int) : Option (List Int) :=
  _root_.Printed.Hypercycle.e_cube given'0 given'1 given'2 given'3 0 0

def crosses_dateline (x : Int) (places : Int) (m : Int) : Option Bool := do
  return decide (¬(0 ≤ x + places ∧ x + places < m))

def dateline_vc (x : Int) (t : Int) (m : Int) (rho : Int) (tie : Int) : Option Int := do
  return (if (← crosses_dateline x (← way x t m rho tie) m) = true then 0 else 1 : Int)

def dateline (node : List Int) (dst : List Int) (shape : List Int) (reach : List Int) (tie : Int) (order : Int) : Option (Py.Hop (List Int)) := do
  let i : Int ← first_difference node dst
  let vc : Int ← dateline_vc (← Py.item node i) (← Py.item dst i) (← Py.item shape i) (← Py.item reach i) tie
  return Py.Hop.mk (← e_cube node dst shape reach tie order) vc

def line_step (x : Int) (t : Int) (rho : Int) : Option Int := do
  return x + (← clamp (t - x) rho)

def line (node : List Int) (dst : List Int) (reach : List Int) : Option (List Int) := do
  let i : Int ← first_difference node dst
  return (← replace node i (← line_step (← Py.item node i) (← Py.item dst i) (← Py.item reach i)))

def two_length_step (x : Int) (t : Int) (m : Int) (rho : Int) (tie : Int) : Option Int := do
  let places : Int ← way x t m rho tie
  let complete : Bool := decide (2 * rho + 1 ≥ m)
  let longest : Int := (if (← (if complete = true then pure true else crosses_dateline x places m : Option Bool)) = true then rho else rho - 1 : Int)
  return (← wrap (x + (← clamp places longest)) m)

def two_length (node : List Int) (dst : List Int) (shape : List Int) (reach : List Int) (tie : Int) : Option (List Int) := do
  let i : Int ← first_difference node dst
  return (← replace node i (← two_length_step (← Py.item node i) (← Py.item dst i) (← Py.item shape i) (← Py.item reach i) tie))

end Printed.Hypercycle
