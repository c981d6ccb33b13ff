import Python
import Routes

/-! # What a verdict on a routing says -/
namespace Claims
open Packets

/-- What a routing may read of a packet. `A` is the type of addresses. -/
structure State (A : Type) where
  (node dst src prev : A)
  vc : Int

structure Channel (A : Type) where
  (tail head : A)
  vc : Int

/-- A network and its routing, as Python functions. `none` is an exception. -/
structure Design (A : Type) where
  isNode : A → Option Bool
  ports : Int
  neighbour : A → Int → Option A
  route : State A → Option (List (Py.Hop A))
  /-- Virtual channels are numbered below this. -/
  vcs : Int
  halfDuplex : Bool

variable {A : Type} (D : Design A)

def Design.Node (a : A) : Prop := D.isNode a = some true

def Design.Link (a b : A) : Prop :=
  D.Node b ∧ a ≠ b ∧ ∃ port, 0 ≤ port ∧ port < D.ports ∧ D.neighbour a port = some b

def State.after (s : State A) (hop : Py.Hop A) : State A := ⟨hop.next, s.dst, s.src, s.node, hop.vc⟩

def State.channel (s : State A) (hop : Py.Hop A) : Channel A := ⟨s.node, hop.next, hop.vc⟩

/-- Any node may send to any other. -/
def Design.routing : Routing (State A) (Channel A) where
  injected s := ∃ src dst, D.Node src ∧ D.Node dst ∧ s = ⟨src, dst, src, src, 0⟩
  arrived s := s.node = s.dst
  hop s c t := ∃ hops, D.route s = some hops ∧ ∃ hop ∈ hops, c = s.channel hop ∧ t = s.after hop
  shares c d := D.halfDuplex = true ∧ d = ⟨c.head, c.tail, c.vc⟩

/-- From this state on, whichever hops a packet takes: the routing does not raise, it offers a hop, each hop
is over a link, and the packet arrives. There are no endless routes, since the definition is inductive. -/
inductive Design.Arrives : State A → Prop
  | now {s} : s.node = s.dst → Arrives s
  | later {s hops} : D.route s = some hops → hops ≠ [] →
      (∀ hop ∈ hops, D.Link s.node hop.next ∧ 0 ≤ hop.vc ∧ hop.vc < D.vcs) →
      (∀ hop ∈ hops, Arrives (s.after hop)) → Arrives s

def Design.DeliversEveryPacket : Prop := ∀ s, D.routing.injected s → D.Arrives s

/-- All routes of a packet have the same number of hops, and no path has fewer. -/
def Design.RoutesAreShortest : Prop :=
  ∀ s, D.routing.injected s → ∃ n, ArrivesIn D.routing s n ∧ ∀ k, Path D.Link s.node s.dst k → n ≤ k

/-- No deadlock can be reached, and the network empties once injection stops. -/
def Design.CannotDeadlock (router : Router) : Prop := DeadlockFree D.routing router ∧ Drains D.routing router

end Claims
