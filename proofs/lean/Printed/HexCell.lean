-- Printed from the Python functions by `python -m topocert.proofs.lean_papers`. Do not edit.
import Python

namespace Printed.HexCell

set_option autoImplicit false
set_option linter.unusedVariables false

def size (d : Int) : Option Int := do
  return 6 * d * d

def ring_size (level : Int) : Option Int := do
  return 6 * (2 * level - 1)

def is_node (node : Int × Int) (d : Int) : Option Bool := do
  let level : Int := node.1
  let position : Int := node.2
  return (← (if 1 ≤ level ∧ level ≤ d then (do (if 1 ≤ position then (do pure (decide (position ≤ (← ring_size level)))) else pure false : Option Bool)) else pure false : Option Bool))

def _only (condition : Bool) (amount : Int) : Option Int := do
  return (if condition = true then 1 else 0 : Int) * amount

def _round_ring (level : Int) (position : Int) : Option (Int × Int) := do
  let around : Int ← ring_size level
  return (level, position + (← _only (decide (position < 1)) around) - (← _only (decide (position > around)) around))

def side_and_offset (node : Int × Int) : Option (Int × Int) := do
  let level : Int := node.1
  let position : Int := node.2
  let mut side : Int := 0
  let mut offset : Int := position - 2 + (← _only (decide (position = 1)) (← ring_size level))
  for _' in Py.range 5 do
    let beyond : Bool := decide (offset ≥ 2 * level - 1)
    side := side + (if beyond = true then 1 else 0 : Int)
    offset := offset - (← _only beyond (2 * level - 1))
  return (side, offset)

def neighbour (node : Int × Int) (port : Int) (d : Int) : Option (Int × Int) := do
  let level : Int := node.1
  let position : Int := node.2
  if port ≠ 2 then
    return (← _round_ring level (if port = 0 then position + 1 else position - 1 : Int))
  let it'1' : Int × Int ← side_and_offset node
  let side : Int := it'1'.1
  let offset : Int := it'1'.2
  let inwards : Bool := decide (offset % 2 = 1)
  let outwards : Bool := decide (offset % 2 = 0 ∧ level < d)
  let shift : Int := 2 * side + 1
  let position : Int := position + (← _only (decide (position = 1)) (← ring_size level)) + (← _only outwards shift) - (← _only inwards shift)
  return (← _round_ring (level + (if outwards = true then 1 else 0 : Int) - (if inwards = true then 1 else 0 : Int)) position)

def ports : Option Int := do
  return 3

def array_node (index : Int) (d : Int) : Option (Int × Int) := do
  let level : Int := (← Py.isqrt (((← size d) - 1 - index) / 6)) + 1
  return (level, index - ((← size d) - (← size level)) + 1)

def place_path (copy : Int) (node : Int) (n : Int) (d : Int) : Option (Int × Int) := do
  return (← array_node (copy * n + node) d)

def visit_levels (d : Int) (as_printed : Bool) : Option (List (Int × Int)) := do
  let mut yielded' : List (Int × Int) := []
  for level in Py.rangeBy d 0 (-1) do
    for position in Py.rangeBy 1 ((← ring_size (if as_printed = true then d else level : Int)) + 1) 1 do
      yielded' := yielded' ++ [(level, position)]
  return yielded'

end Printed.HexCell
