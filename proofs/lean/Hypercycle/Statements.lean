import Routes
import Printed.Hypercycle

/-! # The words of the theorems: nodes, links and packets, in terms of the printed code -/
namespace Hypercycle
open Packets Printed.Hypercycle

abbrev Node := List Int

def IsNode (shape : List Int) (a : Node) : Prop := a.length = shape.length ∧ is_in_grid a shape = some true

/-- Some port of `a` leads to another node, `b`. -/
def Link (neighbour : Node → Int → Option Node) (reach : List Int) (a b : Node) : Prop :=
  b ≠ a ∧ ∃ port, (0 ≤ port ∧ ∃ count ∈ port_count reach, port < count) ∧ neighbour a port = some b

/-- The links of a hypercycle or a torus. -/
abbrev HypercycleLink (shape reach : List Int) := Link (hypercycle_neighbour · · shape reach) reach

/-- A routing function, from a node and a destination to the one hop that it offers. -/
abbrev Route := Node → Node → Option (Py.Hop Node)

/-- A function that returns a bare address uses virtual channel 0. -/
def onOneVc (next : Node → Node → Option Node) : Route := fun a dst => (next a dst).map (⟨·, 0⟩)

structure Header where
  node : Node
  dst : Node

structure Channel where
  tail : Node
  head : Node
  vc : Int

/-- Any node may send to any node. In half duplex, the two directions of a link share each virtual channel. -/
def traffic (shape : List Int) (route : Route) (halfDuplex : Bool := false) : Routing Header Channel where
  injected s := IsNode shape s.node ∧ IsNode shape s.dst
  arrived s := s.node = s.dst
  hop s c t := ∃ hop, route s.node s.dst = some hop ∧ c = ⟨s.node, hop.next, hop.vc⟩ ∧ t = ⟨hop.next, s.dst⟩
  shares c d := halfDuplex = true ∧ d = ⟨c.head, c.tail, c.vc⟩

/-- The routing raises nothing, and goes over a link to a node, on one of `vcs` virtual channels. -/
def HopsAreLinks (shape : List Int) (link : Node → Node → Prop) (route : Route) (vcs : Int) : Prop :=
  ∀ a dst, IsNode shape a → IsNode shape dst → a ≠ dst →
    ∃ hop, route a dst = some hop ∧ IsNode shape hop.next ∧ link a hop.next ∧ 0 ≤ hop.vc ∧ hop.vc < vcs

/-- Every packet arrives, and no path of links is shorter than its route. -/
def RoutesAreShortest (shape : List Int) (link : Node → Node → Prop) (route : Route) : Prop :=
  ∀ a dst, IsNode shape a → IsNode shape dst →
    ∃ n, ArrivesIn (traffic shape route) ⟨a, dst⟩ n ∧ ∀ k, Path link a dst k → n ≤ k

/-- With any switching, choice and buffers, there is no deadlock, and every packet is delivered once injection stops. -/
def NeverDeadlocks (shape : List Int) (route : Route) (halfDuplex : Bool := false) : Prop :=
  ∀ router, DeadlockFree (traffic shape route halfDuplex) router ∧ Drains (traffic shape route halfDuplex) router

end Hypercycle
