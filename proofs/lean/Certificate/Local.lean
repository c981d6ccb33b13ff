import Certificate.Cases
import Certificate.Claims

/-! # The claims follow from facts about one or two hops, which `by_running` can prove -/
namespace Local
open Packets Claims Cases

/-- Addresses are made of integers, and only so many have all of them between `-n` and `n`. -/
class Address (A : Type) where
  Within : Int → A → Prop
  finite (n : Int) : ∃ all : List A, ∀ a, Within n a → a ∈ all

instance : Address Int where
  Within n a := -n ≤ a ∧ a ≤ n
  finite n := ⟨(Py.range (2 * n + 1)).map (· - n), fun a _ => List.mem_map.2 ⟨a + n, by simp; omega, by omega⟩⟩

instance {A B : Type} [Address A] [Address B] : Address (A × B) where
  Within n a := Address.Within n a.1 ∧ Address.Within n a.2
  finite n :=
    have ⟨as, left⟩ := Address.finite (A := A) n
    have ⟨bs, right⟩ := Address.finite (A := B) n
    ⟨as.flatMap fun a => bs.map (a, ·), fun (a, b) h => by simp [left a h.1, right b h.2]⟩

variable {A : Type} (D : Design A) (I : State A → Prop)

def Node (a : A) : Prop := Gives (D.isNode a) (· = true)

def Link (a b : A) : Prop :=
  Node D b ∧ a ≠ b ∧ Any (fun port => Gives (D.neighbour a port) (· = b)) (Py.range D.ports)

@[simp] theorem node_iff {a} : Node D a ↔ D.Node a := by simp [Node, Gives, Design.Node]

@[simp] theorem link_iff {a b} : Link D a b ↔ D.Link a b := by simp [Link, Design.Link, any_iff, Gives, and_assoc]

def Valid (s : State A) : Prop := Node D s.node ∧ Node D s.dst ∧ Node D s.src ∧ Node D s.prev ∧ 0 ≤ s.vc ∧ s.vc < D.vcs

/-- If a packet in this state is under way, the hops that it is offered have the property. -/
def Offers (s : State A) (property : List (Py.Hop A) → Prop) : Prop :=
  Valid D s → s.node ≠ s.dst → Given (I s) (Gives (D.route s) property)

def Starts (src dst : A) : Prop := Node D src → Node D dst → src ≠ dst → I ⟨src, dst, src, src, 0⟩

def Moves (s : State A) : Prop := Offers D I s fun hops => hops ≠ [] ∧
  All (fun hop => Link D s.node hop.next ∧ 0 ≤ hop.vc ∧ hop.vc < D.vcs ∧ (hop.next ≠ s.dst → I (s.after hop))) hops

def Bounded [Address A] (n : Int) (a : A) : Prop := Node D a → Address.Within n a

def Rises (progress : State A → Channel A → List Int) (s : State A) : Prop :=
  Offers D I s fun hops => All (fun hop => hop.next ≠ s.dst → Gives (D.route (s.after hop)) fun later =>
    All (fun next => progress s (s.channel hop) < progress (s.after hop) ((s.after hop).channel next)) later) hops

def Nears (distance : A → A → Int) (s : State A) : Prop :=
  Offers D I s fun hops => All (fun hop => distance hop.next s.dst = distance s.node s.dst - 1) hops

def Measures (distance : A → A → Int) (node dst : A) : Prop :=
  Node D node → Node D dst → All (fun port => Gives (D.neighbour node port) fun next =>
    Node D next → distance node dst ≤ distance next dst + 1) (Py.range D.ports)

def Alike (escape : Channel A → Prop) (rank : Channel A → List Int) (s : State A) : Prop :=
  D.halfDuplex = true → Offers D I s fun hops => All (fun hop =>
    rank ⟨hop.next, s.node, hop.vc⟩ = rank (s.channel hop) ∧
    (escape ⟨hop.next, s.node, hop.vc⟩ ↔ escape (s.channel hop))) hops

def Escapes (escape : Channel A → Prop) (rank : Channel A → List Int) (floor : State A → List Int)
    (holdsMany : Bool) (s : State A) : Prop :=
  Offers D I s fun hops => Any (fun hop => escape (s.channel hop) ∧ ¬ rank (s.channel hop) < floor s) hops ∧
    All (fun hop => hop.next ≠ s.dst → (escape (s.channel hop) → rank (s.channel hop) < floor (s.after hop)) ∧
      (holdsMany = true → ¬ floor (s.after hop) < floor s)) hops

def Sound (s : State A) : Prop := Valid D s ∧ I s

/-- Something falls at each hop. -/
def Ends : Prop := ∃ togo : State A → Nat,
  ∀ s c t, Sound D I s → ¬ D.routing.arrived s → D.routing.hop s c t → togo t < togo s

variable {D I}

theorem Offers.each {s c t property} (offers : Offers D I s fun hops => All property hops) (sound : Sound D I s)
    (going : ¬ D.routing.arrived s) (taken : D.routing.hop s c t) :
    ∃ hop, c = s.channel hop ∧ t = s.after hop ∧ property hop := by
  obtain ⟨hops, routed, all⟩ := offers sound.1 going sound.2
  obtain ⟨_, again, hop, member, channel, after⟩ := taken
  cases routed.symm.trans again
  exact ⟨hop, channel, after, all_iff.1 all hop member⟩

theorem Offers.right {s} {p q : List (Py.Hop A) → Prop} (offers : Offers D I s fun hops => p hops ∧ q hops) :
    Offers D I s q := fun valid going inv => (offers valid going inv).imp fun _ h => ⟨h.1, h.2.2⟩

theorem invariant (vcs : 0 < D.vcs) (starts : ∀ src dst, Starts D I src dst) (moves : ∀ s, Moves D I s) :
    Invariant D.routing (Sound D I) where
  start := by
    rintro _ ⟨src, dst, a, b, rfl⟩ going
    exact ⟨by simp [Valid, a, b, vcs], starts src dst (by simpa) (by simpa) going⟩
  offers s sound going := by
    obtain ⟨hops, routed, some, -⟩ := moves s sound.1 going sound.2
    have ⟨hop, member⟩ := List.exists_mem_of_ne_nil hops some
    exact ⟨_, _, hops, routed, hop, member, rfl, rfl⟩
  keeps s c t sound going taken on := by
    obtain ⟨hop, rfl, rfl, link, low, high, inv⟩ := (Offers.right (moves s)).each sound going taken
    have ⟨node, dst, src, _⟩ := sound.1
    exact ⟨⟨link.1, dst, src, node, low, high⟩, inv on⟩

theorem Rises.twice {progress s c t d u} (rises : Rises D I progress s) (sound : Sound D I s)
    (going : ¬ D.routing.arrived s) (taken : D.routing.hop s c t) (on : ¬ D.routing.arrived t)
    (next : D.routing.hop t d u) : progress s c < progress t d := by
  obtain ⟨hop, rfl, rfl, onward⟩ := Offers.each rises sound going taken
  obtain ⟨later, routed, all⟩ := onward on
  obtain ⟨_, again, second, member, rfl, -⟩ := next
  cases routed.symm.trans again
  exact all_iff.1 all second member

/-- In a finite network, what rises from hop to hop cannot do so for ever. -/
theorem ends_of_finite [Address A] {n} (bounded : ∀ a, Bounded D n a) (progress : State A → Channel A → List Int)
    (rises : ∀ s c t d u, Sound D I s → ¬ D.routing.arrived s → D.routing.hop s c t → ¬ D.routing.arrived t →
      D.routing.hop t d u → progress s c < progress t d) : Ends D I := by
  have ⟨nodes, listed⟩ := Address.finite (A := A) n
  let states : List (State A) := nodes.flatMap fun a => nodes.flatMap fun b => nodes.flatMap fun c =>
    nodes.flatMap fun d => (Py.range D.vcs).map (⟨a, b, c, d, ·⟩)
  let values := states.flatMap fun s => ((D.route s).getD []).map fun hop => progress s (s.channel hop)
  refine (progress_rules_out_loops (fun s c _ => progress s c) values ?_ rises).imp fun _ => And.right
  rintro s _ _ ⟨⟨a, b, c, d, vc⟩, -⟩ - ⟨hops, routed, hop, member, rfl, -⟩
  have mem {a} (node : Node D a) := listed a (bounded a node)
  refine List.mem_flatMap.2 ⟨s, ?_, List.mem_map.2 ⟨hop, by simpa [routed], rfl⟩⟩
  simp only [states, List.mem_flatMap, List.mem_map]
  exact ⟨_, mem a, _, mem b, _, mem c, _, mem d, _, Py.mem_range.2 vc, rfl⟩

theorem ends_by_progress [Address A] {n progress} (bounded : ∀ a, Bounded D n a) (rises : ∀ s, Rises D I progress s) :
    Ends D I := ends_of_finite bounded progress fun s _ _ _ _ => (rises s).twice

theorem ends_by_distance [Address A] {n distance} (bounded : ∀ a, Bounded D n a) (nears : ∀ s, Nears D I distance s) :
    Ends D I := ends_of_finite bounded (fun s _ => [-distance s.node s.dst]) fun s c t _ _ sound going taken _ _ => by
  obtain ⟨hop, -, rfl, nearer⟩ := Offers.each (nears s) sound going taken
  exact List.cons_lt_cons_iff.2 (.inl (by simp only [State.after]; omega))

theorem delivers (inv : Invariant D.routing (Sound D I)) (moves : ∀ s, Moves D I s) (ends : Ends D I) :
    D.DeliversEveryPacket := by
  have ⟨togo, falls⟩ := ends
  suffices ∀ s, (¬ D.routing.arrived s → Sound D I s) → D.Arrives s from fun s h => this s (inv.start s h)
  intro s sound
  induction left : togo s using Nat.strongRecOn generalizing s with
  | ind _ ih =>
    by_cases going : s.node = s.dst
    · exact .now going
    have sound := sound going
    obtain ⟨hops, routed, some, all⟩ := moves s sound.1 going sound.2
    refine .later routed some (fun hop member => ?_) fun hop member => ?_
    · have ⟨link, low, high, _⟩ := all_iff.1 all hop member
      exact ⟨(link_iff D).1 link, low, high⟩
    · have taken : D.routing.hop s _ _ := ⟨hops, routed, hop, member, rfl, rfl⟩
      exact ih _ (left ▸ falls _ _ _ sound going taken) _ (inv.keeps _ _ _ sound going taken) rfl

def Zero (D : Design A) (distance : A → A → Int) (a : A) : Prop := Node D a → distance a a = 0

theorem shortest {distance} (inv : Invariant D.routing (Sound D I)) (ends : Ends D I) (nears : ∀ s, Nears D I distance s)
    (zero : ∀ a, Zero D distance a) (measures : ∀ node dst, Measures D distance node dst) : D.RoutesAreShortest := by
  classical
  have ⟨togo, falls⟩ := ends
  intro s injected
  have ⟨n, counted, arrives⟩ := hops_are_as_counted inv (fun s => if Node D s.dst then distance s.node s.dst else 0) togo
    (fun s (arrived : s.node = s.dst) => by split; exact arrived ▸ zero _ (arrived ▸ ‹_›); rfl)
    (fun s c t sound going taken => ⟨by
      obtain ⟨hop, -, rfl, nearer⟩ := Offers.each (nears s) sound going taken
      simpa only [State.after, sound.1.2.1, if_true] using nearer, falls s c t sound going taken⟩)
    (inv.start s injected)
  obtain ⟨src, dst, isSrc, isDst, rfl⟩ := injected
  rw [← node_iff] at isSrc isDst
  refine ⟨n, arrives, fun k path => ?_⟩
  have := no_path_beats_the_count (isNode := Node D) (distance · dst) (zero dst isDst) (by
    rintro a b node - ⟨next, -, port, low, high, leads⟩
    obtain ⟨_, again, bound⟩ := all_iff.1 (measures a dst node isDst) port (Py.mem_range.2 ⟨low, high⟩)
    cases leads.symm.trans again
    exact ⟨by simpa, bound (by simpa)⟩) isSrc path
  simp only [isDst, if_true] at counted
  omega

theorem Alike.both {escape rank} (alike : ∀ s, Alike D I escape rank s) (s c t d) (sound : Sound D I s)
    (going : ¬ D.routing.arrived s) (taken : D.routing.hop s c t) (shared : D.routing.shares c d) :
    rank d = rank c ∧ (escape d ↔ escape c) := by
  obtain ⟨hop, rfl, -, same⟩ := Offers.each (alike s shared.1) sound going taken
  exact shared.2 ▸ same

theorem drains {router} (inv : Invariant D.routing (Sound D I)) (ends : Ends D I) (free : DeadlockFree D.routing router) :
    D.CannotDeadlock router := ends.elim fun togo falls => ⟨free, network_drains inv free togo falls⟩

theorem safe_by_rank {escape rank} (inv : Invariant D.routing (Sound D I)) (ends : Ends D I)
    (rises : ∀ s, Rises D I (fun _ c => rank c) s) (alike : ∀ s, Alike D I escape rank s) (router : Router) :
    D.CannotDeadlock router :=
  drains inv ends <| rank_rules_out_deadlock inv rank (fun s _ _ _ _ => (rises s).twice) router
    fun s c t d sound going taken shared => (Alike.both alike s c t d sound going taken shared).1

theorem safe_by_escapes {escape rank floor holdsMany} (inv : Invariant D.routing (Sound D I)) (ends : Ends D I)
    (escapes : ∀ s, Escapes D I escape rank floor holdsMany s) (alike : ∀ s, Alike D I escape rank s) (router : Router)
    (fits : ¬ router.Ties ∧ (router.switching ≠ .packet → holdsMany = true)) : D.CannotDeadlock router := by
  refine drains inv ends <| escapes_rule_out_deadlock inv escape rank floor router fits.1 ?_ ?_ ?_ (Alike.both alike)
  · intro s sound going
    obtain ⟨hops, routed, any, -⟩ := escapes s sound.1 going sound.2
    have ⟨hop, member, way⟩ := any_iff.1 any
    exact ⟨_, _, ⟨hops, routed, hop, member, rfl, rfl⟩, way⟩
  · intro s c t sound going taken on
    obtain ⟨hop, rfl, rfl, both⟩ := (Offers.right (escapes s)).each sound going taken
    exact (both on).1
  · intro long s c t sound going taken on
    obtain ⟨hop, rfl, rfl, both⟩ := (Offers.right (escapes s)).each sound going taken
    exact (both on).2 (fits.2 long)

end Local
