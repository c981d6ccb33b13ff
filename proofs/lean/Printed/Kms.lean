-- Printed from the Python functions by `python -m topocert.proofs.lean_papers`. Do not edit.
import Python

namespace Printed.Kms

set_option autoImplicit false
set_option linter.unusedVariables false

def is_below (node : Int) (size : Int) : Option Bool := do
  return decide (0 ≤ node ∧ node < size)

def address_bits (k : Int) (m : Int) (s : Int) : Option Int := do
  return k + (← Py.shiftLeft m (k - s))

def node_count (k : Int) (m : Int) (s : Int) : Option Int := do
  return (← Py.shiftLeft 1 (← address_bits k m s))

def port_count (k : Int) (m : Int) : Option Int := do
  return k + m

def neighbour (node : Int) (port : Int) (k : Int) (s : Int) : Option Int := do
  let t : Int := k - s
  let field : Int := port - k
  let own_bit : Int := k + (← Py.shiftLeft field t) + (node &&& ((← Py.shiftLeft 1 t) - 1))
  return node ^^^ (← Py.shiftLeft 1 (port + (if field ≥ 0 then 1 else 0 : Int) * (own_bit - port)))

def class_bits (k : Int) (m : Int) (s : Int) : Option Int := do
  return (if m ≠ 0 then k - s else 0 : Int)

def diameter (k : Int) (m : Int) (t : Int) : Option Int := do
  return (← Py.shiftLeft m t) + k - t + (← (if t ≠ 0 then Py.shiftLeft 1 t else pure 0 : Option Int))

def first_column (k : Int) (m : Int) (t : Int) : Option Int := do
  let mut column : Int := 0
  for field in Py.range m do
    column := column ||| (← Py.shiftLeft 1 (k + (← Py.shiftLeft field t)))
  return column

def lowest_bit (word : Int) : Option Int := do
  return word &&& (-word)

def parity (word : Int) (width : Int) : Option Int := do
  let mut odd : Int := 0
  for bit in Py.range width do
    odd := odd ^^^ (← Py.shiftRight word bit)
  return odd &&& 1

def highest_bit (word : Int) (width : Int) : Option Int := do
  let mut word : Int := word
  for step in Py.range width do
    if (← Py.shiftLeft 1 step) ≥ width then
      break
    word := word ||| (← Py.shiftRight word (← Py.shiftLeft 1 step))
  return word ^^^ (word >>> (1 : Nat))

def path_flip (here : Int) (end' : Int) (t : Int) : Option Int := do
  let mut end' : Int := end'
  let mut start : Int := 0
  let mut dimensions : Int := (← Py.shiftLeft 1 t) - 1
  for _' in Py.range (t - 1) do
    let crossing : Int ← highest_bit (start ^^^ end') t
    dimensions := dimensions ^^^ crossing
    let turn : Int := start ^^^ (← lowest_bit dimensions)
    if here = turn then
      return crossing
    if (here ^^^ start) &&& crossing ≠ 0 then
      start := turn ^^^ crossing
    else
      end' := turn
  return dimensions

def tour (node : Int) (dst : Int) (src : Int) (prev : Int) (k : Int) (t : Int) (column : Int) : Option Int := do
  let classes : Int := (← Py.shiftLeft 1 t) - 1
  let wrong : Int := node ^^^ dst
  if wrong &&& (← Py.shiftLeft column (node &&& classes)) ≠ 0 then
    return node ^^^ (← lowest_bit (wrong &&& (← Py.shiftLeft column (node &&& classes))))
  let here : Int := (node ^^^ src) &&& classes
  let goal : Int := (dst ^^^ src) &&& classes
  let end' : Int := (goal ^^^ 1) ^^^ (← parity goal t)
  let came_by : Int := node ^^^ prev
  if (← (if t = 0 then pure true else (do (if here = goal then (do (if goal = end' then pure true else (do (if came_by = 1 then pure true else (do (if classes < came_by then (do pure (decide (came_by < (← Py.shiftLeft 1 k)))) else pure false : Option Bool)) : Option Bool)) : Option Bool)) else pure false : Option Bool)) : Option Bool)) = true then
    return node ^^^ (← lowest_bit wrong)
  return node ^^^ (← (if here = end' then pure 1 else path_flip here end' t : Option Int))

def gray_position (code : Int) (width : Int) : Option Int := do
  let mut position : Int := 0
  for bit in Py.range width do
    position := position ^^^ (← Py.shiftRight code bit)
  return position

def gray (position : Int) : Option Int := do
  return position ^^^ (position >>> (1 : Nat))

def two_vc (node : Int) (dst : Int) (prev : Int) (vc : Int) (k : Int) (t : Int) (column : Int) : Option (Py.Hop Int) := do
  let classes : Int := (← Py.shiftLeft 1 t) - 1
  let here : Int := node &&& classes
  let wrong : Int := node ^^^ dst
  let on_round : Bool := decide ((← Py.shiftRight (node ^^^ prev) k) ≠ 0 ∨ vc = 1 ∧ here ≠ 0)
  if (← (if on_round = true then pure true else (do (if here = 0 then (do pure (decide ((← Py.shiftRight wrong k) ≠ 0))) else pure false : Option Bool)) : Option Bool)) = true then
    if wrong &&& (← Py.shiftLeft column here) ≠ 0 then
      return Py.Hop.mk (node ^^^ (← lowest_bit (wrong &&& (← Py.shiftLeft column here)))) 0
    if t > 0 then
      return Py.Hop.mk ((node ^^^ here) ^^^ (← gray (((← gray_position here t) + 1) &&& classes))) 1
  let surplus : Int := (if (← Py.shiftRight wrong k) ≠ 0 then here else here &&& wrong : Int)
  return Py.Hop.mk (node ^^^ (← lowest_bit (if surplus ≠ 0 then surplus else wrong : Int))) 0

end Printed.Kms
