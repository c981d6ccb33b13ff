import Packets
import Printed.Kms

/-! The terms in which the theorems are stated. The network and the routings are the printed functions, called as
algorithms/kms/family.py calls them. -/
namespace Kms
open Printed.Kms

/-! ## Routes -/

/-- What a routing function may read. `prev` and `vc` tell how the packet came. -/
structure State where
  (node dst src prev vc : Int)

structure Channel where
  (tail head vc : Int)

/-- The next node and its virtual channel, or `none` for an exception. -/
abbrev Rule := State → Option (Int × Int)

def State.start (src dst : Int) : State := { node := src, dst, src, prev := src, vc := 0 }

def State.after (s : State) (next vc : Int) : State := { s with node := next, prev := s.node, vc }

/-- The channels that a packet takes until it first comes to its destination. -/
inductive Route (rule : Rule) : State → List Channel → Prop
  | arrived {s} : s.node = s.dst → Route rule s []
  | hop {s next vc rest} : s.node ≠ s.dst → rule s = some (next, vc) → Route rule (s.after next vc) rest →
      Route rule s (⟨s.node, next, vc⟩ :: rest)

/-- Any node may send to any node, and each direction of a link has channels of its own. -/
def traffic (isNode : Int → Prop) (rule : Rule) : Packets.Routing State Channel where
  injected s := ∃ src dst, isNode src ∧ isNode dst ∧ s = .start src dst
  arrived s := s.node = s.dst
  hop s c t := ∃ next vc, rule s = some (next, vc) ∧ c = ⟨s.node, next, vc⟩ ∧ t = s.after next vc

/-! ## KMSC(k, m, s) -/

def IsNode (k m s : Nat) (node : Int) : Prop := (do is_below node (← node_count k m s)) = some true

/-- A port of the node `tail` leads to another node, `head`. -/
def IsLink (k m s : Nat) (tail head : Int) : Prop :=
  IsNode k m s tail ∧ IsNode k m s head ∧ tail ≠ head ∧
    ∃ ports port, port_count k m = some ports ∧ 0 ≤ port ∧ port < ports ∧ neighbour tail port k s = some head

/-- The diameter that `topocert info` reports. -/
def statedDiameter (k m s : Nat) : Option Int := do diameter k m (← class_bits k m s)

def tourRule (k m s : Nat) : Rule := fun p => do
  let t ← class_bits k m s
  return (← tour p.node p.dst p.src p.prev k t (← first_column k m t), 0)

def twoVcRule (k m s : Nat) : Rule := fun p => do
  let t ← class_bits k m s
  let hop ← two_vc p.node p.dst p.prev p.vc k t (← first_column k m t)
  return (hop.next, hop.vc)

end Kms
