/-!
# Packets that hold channels and move

One model for the routers of docs/deadlock.md, and the theorems that rule out deadlock in it.
`S` is the type of what a packet's header knows, and `C` is the type of channels. Neither need be finite.
A rank is a list of integers, compared from the left as Python compares tuples.
-/
namespace Packets

/-! ## The model -/

inductive Switching | wormhole | packet | circuit
inductive Choice | adaptive | oblivious
inductive Buffers | onePacket | shared

structure Router where
  switching : Switching
  choice : Choice
  buffers : Buffers

/-- A packet can be granted a channel whose buffer is not empty. A circuit has no buffers. -/
def Router.Queues (router : Router) : Prop := router.buffers = .shared ∧ router.switching ≠ .circuit

/-- A packet can be left waiting for one hop while another is free. -/
def Router.Ties (router : Router) : Prop := router.choice = .oblivious ∨ router.Queues

structure Routing (S C : Type) where
  /-- The states in which a packet can enter the network. -/
  injected : S → Prop
  arrived : S → Prop
  /-- `hop s c t`: a packet in state `s` is offered channel `c`, after which it is in state `t`. -/
  hop : S → C → S → Prop
  /-- `shares c d`: nobody can take `c` while `d` is held. In half duplex, `d` is the other direction of `c`. -/
  shares : C → C → Prop := fun _ _ => False

/-- A packet *holds* a channel from when its header is foremost in the buffer until its tail has left.
One that queues behind others in a shared buffer is tied to that channel, and does not hold it yet. -/
structure Packet (S C : Type) where
  state : S
  /-- The newest comes first. -/
  held : List C
  /-- The hop that it must wait for, if it can no longer choose. -/
  tied : Option (C × S)

variable {S C : Type}

/-- One of these packets keeps others out of the channel. -/
def Busy (R : Routing S C) (packets : List (Packet S C)) (c : C) : Prop :=
  ∃ p ∈ packets, ∃ d ∈ p.held, d = c ∨ R.shares c d

/-- The packet would take this hop if the channel were free. -/
def Wants (R : Routing S C) (p : Packet S C) (c : C) (t : S) : Prop :=
  R.hop p.state c t ∧ (p.tied = none ∨ p.tied = some (c, t))

/-- What a packet still holds of its channels when it has taken another. -/
def Router.keeps (router : Router) (held : List C) : List C :=
  match router.switching with
  | .packet => []
  | _ => held

/-- The moves that no router can refuse for ever, whatever the lengths of the packets. -/
inductive Advance (R : Routing S C) (router : Router) : List (Packet S C) → List (Packet S C) → Prop
  /-- A header takes a free channel. -/
  | take {before p after c t} : ¬ R.arrived p.state → Wants R p c t → ¬ Busy R (before ++ p :: after) c →
      Advance R router (before ++ p :: after) (before ++ ⟨t, c :: router.keeps p.held, none⟩ :: after)
  /-- A destination consumes a packet. -/
  | consume {before p after} : R.arrived p.state → Advance R router (before ++ p :: after) (before ++ after)

/-- All that packets under way may do, in any order. -/
inductive Move (R : Routing S C) (router : Router) : List (Packet S C) → List (Packet S C) → Prop
  | advance {packets next} : Advance R router packets next → Move R router packets next
  /-- A packet picks a hop, free or not: obliviously, or by joining the queue in a shared buffer. -/
  | tie {before s held after c t} : router.Ties → ¬ R.arrived s → R.hop s c t →
      Move R router (before ++ ⟨s, held, none⟩ :: after) (before ++ ⟨s, held, some (c, t)⟩ :: after)
  /-- A tail leaves the oldest channel. A circuit keeps its path until it has arrived, and a header keeps
  its own channel unless it queues in the next. -/
  | release {before s held c tied after} : (router.switching = .circuit → R.arrived s) →
      (held = [] → router.Queues ∧ tied ≠ none) →
      Move R router (before ++ ⟨s, held ++ [c], tied⟩ :: after) (before ++ ⟨s, held, tied⟩ :: after)

/-- What the network can come to from empty, with any traffic and timing. -/
inductive Reachable (R : Routing S C) (router : Router) : List (Packet S C) → Prop
  | empty : Reachable R router []
  | inject {packets s} : Reachable R router packets → R.injected s → Reachable R router (⟨s, [], none⟩ :: packets)
  | move {packets next} : Reachable R router packets → Move R router packets next → Reachable R router next

/-- Some of the packets have not arrived, and hold among them every channel that any of them wants.
This counts as a deadlock even if shorter packets would have let go. -/
def Deadlock (R : Routing S C) (packets : List (Packet S C)) : Prop :=
  ∃ stuck, stuck ≠ [] ∧ stuck ⊆ packets ∧
    ∀ p ∈ stuck, ¬ R.arrived p.state ∧ ∀ c t, Wants R p c t → Busy R stuck c

def DeadlockFree (R : Routing S C) (router : Router) : Prop :=
  ∀ packets, Reachable R router packets → ¬ Deadlock R packets

/-- Once injection stops, the network empties, however the moves are scheduled: some packet can advance
while any is left, and there is no endless sequence of moves. -/
def Drains (R : Routing S C) (router : Router) : Prop :=
  ∀ packets, Reachable R router packets →
    (packets ≠ [] → ∃ next, Advance R router packets next) ∧
    Acc (fun next now => Move R router now next) packets

/-! ## Induction on the hops -/

/-- `I` is true of every packet under way, and each such packet is offered a hop. -/
structure Invariant (R : Routing S C) (I : S → Prop) : Prop where
  start : ∀ s, R.injected s → ¬ R.arrived s → I s
  offers : ∀ s, I s → ¬ R.arrived s → ∃ c t, R.hop s c t
  keeps : ∀ s c t, I s → ¬ R.arrived s → R.hop s c t → ¬ R.arrived t → I t

variable {R : Routing S C} {router : Router} {I : S → Prop} {packets : List (Packet S C)}

theorem Router.mem_keeps {held : List C} {c : C} (kept : c ∈ router.keeps held) :
    router.switching ≠ .packet ∧ c ∈ held := by
  unfold Router.keeps at kept
  split at kept <;> simp_all

/-- Every packet under way meets the invariant, and `behind c s` is true of each channel `c` that it holds. -/
theorem induction_on_hops (invariant : Invariant R I) (behind : C → S → Prop)
    (newest : ∀ s c t, I s → ¬ R.arrived s → R.hop s c t → ¬ R.arrived t → behind c t)
    (older : router.switching ≠ .packet →
      ∀ s c t d, I s → ¬ R.arrived s → R.hop s c t → ¬ R.arrived t → behind d s → behind d t)
    (reached : Reachable R router packets) :
    ∀ p ∈ packets, ¬ R.arrived p.state → I p.state ∧ ∀ c ∈ p.held, behind c p.state := by
  induction reached with
  | empty => simp
  | inject _ injected ih => exact List.forall_mem_cons.2 ⟨fun going => ⟨invariant.start _ injected going, nofun⟩, ih⟩
  | move _ move ih =>
    rcases move with (⟨going, ⟨hop, -⟩, -⟩ | _) | _ | _ <;>
      simp only [List.forall_mem_append, List.forall_mem_cons] at ih ⊢
    · have ⟨inv, held⟩ := ih.2.1 going
      refine ⟨ih.1, fun on => ⟨invariant.keeps _ _ _ inv going hop on, newest _ _ _ inv going hop on, ?_⟩, ih.2.2⟩
      intro d kept
      have ⟨long, old⟩ := Router.mem_keeps kept
      exact older long _ _ _ d inv going hop on (held d old)
    · exact ⟨ih.1, ih.2.2⟩
    · exact ih
    · exact ⟨ih.1, fun going => ⟨(ih.2.1 going).1, (ih.2.1 going).2.1⟩, ih.2.2⟩

/-- The invariant is true of every packet under way. -/
theorem Invariant.holds (invariant : Invariant R I) (reached : Reachable R router packets) :
    ∀ p ∈ packets, ¬ R.arrived p.state → I p.state := fun p member going =>
  (induction_on_hops invariant (fun _ _ => True) (by simp) (by simp) reached p member going).1

/-- A packet is tied only by a router that ties, and only to a hop that it is offered. -/
theorem tied_to_an_offer (reached : Reachable R router packets) :
    ∀ p ∈ packets, ∀ c t, p.tied = some (c, t) → router.Ties ∧ R.hop p.state c t := by
  induction reached with
  | empty => simp
  | inject _ _ ih => exact List.forall_mem_cons.2 ⟨nofun, ih⟩
  | move _ move ih =>
    rcases move with (_ | _) | _ | _ <;> simp only [List.forall_mem_append, List.forall_mem_cons] at ih ⊢ <;> grind

theorem wants_a_hop (invariant : Invariant R I) (reached : Reachable R router packets) {p : Packet S C}
    (member : p ∈ packets) (going : ¬ R.arrived p.state) : ∃ c t, Wants R p c t := by
  match tied : p.tied with
  | some (c, t) => exact ⟨c, t, (tied_to_an_offer reached p member c t tied).2, .inr tied⟩
  | none =>
    have ⟨c, t, hop⟩ := invariant.offers _ (invariant.holds reached p member going) going
    exact ⟨c, t, hop, .inl tied⟩

/-! ## No deadlock -/

theorem exists_highest {α : Type} (rank : α → List Int) :
    ∀ items : List α, items ≠ [] → ∃ top ∈ items, ∀ x ∈ items, rank x ≤ rank top
  | [a], _ => ⟨a, by simp, by simp⟩
  | a :: b :: rest, _ => by
    have ⟨top, member, highest⟩ := exists_highest rank (b :: rest) nofun
    rcases List.le_total (rank a) (rank top) with lower | higher
    · exact ⟨top, .tail _ member, List.forall_mem_cons.2 ⟨lower, highest⟩⟩
    · exact ⟨a, .head _, List.forall_mem_cons.2 ⟨List.le_refl _, fun x hx => List.le_trans (highest x hx) higher⟩⟩

/-- **Dally and Seitz.** If the rank of the channels rises from each hop to the next, no router deadlocks.
Channels that share a resource must rank alike, which needs no proof if none do. -/
theorem rank_rules_out_deadlock (invariant : Invariant R I) (rank : C → List Int)
    (rises : ∀ s c t d u, I s → ¬ R.arrived s → R.hop s c t → ¬ R.arrived t → R.hop t d u → rank c < rank d)
    (router : Router)
    (alike : ∀ s c t d, I s → ¬ R.arrived s → R.hop s c t → R.shares c d → rank d = rank c := by
      exact fun _ _ _ _ _ _ _ => False.elim) :
    DeadlockFree R router := by
  rintro packets reached ⟨stuck, some, among, blocked⟩
  have climbed := induction_on_hops invariant (fun c s => ∀ d t, R.hop s d t → rank c < rank d)
    (fun s c t inv going hop on d u => rises s c t d u inv going hop on)
    (fun _ s c t _ inv going hop on below d u next =>
      List.lt_trans (below c t hop) (rises s c t d u inv going hop on next))
    reached
  -- Each stuck packet waits for a held channel that outranks all of its own, so no held channel is the highest.
  have waits : ∀ p ∈ stuck, ∃ d ∈ stuck.flatMap (·.held), ∀ c ∈ p.held, rank c < rank d := by
    intro p member
    have ⟨going, busy⟩ := blocked p member
    have ⟨inv, below⟩ := climbed p (among member) going
    have ⟨c, t, wants⟩ := wants_a_hop invariant reached (among member) going
    have ⟨q, holder, d, held, same⟩ := busy c t wants
    have level : rank d = rank c := same.elim (congrArg rank) (alike _ c t d inv going wants.1)
    exact ⟨d, List.mem_flatMap.2 ⟨q, holder, held⟩, fun own hown => level ▸ below own hown c t wants.1⟩
  have ⟨p, member⟩ := List.exists_mem_of_ne_nil stuck some
  have ⟨_, held, _⟩ := waits p member
  have ⟨top, held, highest⟩ := exists_highest rank _ (List.ne_nil_of_mem held)
  have ⟨q, holder, own⟩ := List.mem_flatMap.1 held
  have ⟨d, held, higher⟩ := waits q holder
  exact List.not_lt.2 (highest d held) (higher top own)

/-- **Duato.** Escape channels rule out deadlock on a router that never ties a packet. A packet in state `s` is
offered an escape of rank `floor s` or more, and the escapes that it holds are below that. The hypothesis
`others` is not asked for under packet switching. -/
theorem escapes_rule_out_deadlock (invariant : Invariant R I) (escape : C → Prop) (rank : C → List Int)
    (floor : S → List Int) (router : Router) (untied : ¬ router.Ties)
    (offered : ∀ s, I s → ¬ R.arrived s → ∃ c t, R.hop s c t ∧ escape c ∧ ¬ rank c < floor s)
    (rises : ∀ s c t, I s → ¬ R.arrived s → R.hop s c t → ¬ R.arrived t → escape c → rank c < floor t)
    (others : router.switching ≠ .packet →
      ∀ s c t, I s → ¬ R.arrived s → R.hop s c t → ¬ R.arrived t → ¬ floor t < floor s)
    (alike : ∀ s c t d, I s → ¬ R.arrived s → R.hop s c t → R.shares c d →
      rank d = rank c ∧ (escape d ↔ escape c) := by exact fun _ _ _ _ _ _ _ => False.elim) :
    DeadlockFree R router := by
  rintro packets reached ⟨stuck, some, among, blocked⟩
  have climbed := induction_on_hops invariant (fun c s => escape c → rank c < floor s) rises
    (fun long s c t _ inv going hop on below isEscape =>
      Std.lt_of_lt_of_le (below isEscape) (List.not_lt.1 (others long s c t inv going hop on)))
    reached
  -- The escape of the packet with the highest floor would be held by a packet with a higher one.
  have ⟨p, member, highest⟩ := exists_highest (fun p : Packet S C => floor p.state) stuck some
  have ⟨going, busy⟩ := blocked p member
  have inv := invariant.holds reached p (among member) going
  have ⟨c, t, hop, isEscape, high⟩ := offered _ inv going
  have free : p.tied = none := Option.eq_none_iff_forall_ne_some.2 fun (c, t) tied =>
    untied (tied_to_an_offer reached p (among member) c t tied).1
  have ⟨q, holder, d, held, same⟩ := busy c t ⟨hop, .inl free⟩
  have ⟨level, kind⟩ : rank d = rank c ∧ (escape d ↔ escape c) :=
    same.elim (by rintro rfl; simp) (alike _ c t d inv going hop)
  have below := (climbed q (among holder) (blocked q holder).1).2 d held (kind.2 isEscape)
  exact high (level ▸ Std.lt_of_lt_of_le below (highest q holder))

/-! ## The network drains -/

/-- A bound on the moves that are left, if `togo` bounds the hops. A hop is a tie, a take and a release. -/
def work (togo : S → Nat) (packets : List (Packet S C)) : Nat :=
  (packets.map fun p => 3 * togo p.state + p.held.length + if p.tied.isSome then 1 else 2).sum

theorem work_falls (invariant : Invariant R I) (togo : S → Nat)
    (falls : ∀ s c t, I s → ¬ R.arrived s → R.hop s c t → togo t < togo s)
    (reached : Reachable R router packets) {next} (move : Move R router packets next) :
    work togo next < work togo packets := by
  have inv := invariant.holds reached
  rcases move with (@⟨_, p, _, c, t, going, ⟨hop, -⟩, -⟩ | _) | _ | _
  · have := falls _ c t (inv p (by simp) going) going hop
    have : (router.keeps p.held).length ≤ p.held.length := by unfold Router.keeps; split <;> simp
    simp [work]; split <;> omega
  · simp [work]; split <;> omega
  · simp [work]
  · simp [work]

/-- If there is no deadlock and `togo` falls at each hop, the network drains. -/
theorem network_drains (invariant : Invariant R I) (free : DeadlockFree R router) (togo : S → Nat)
    (falls : ∀ s c t, I s → ¬ R.arrived s → R.hop s c t → togo t < togo s) : Drains R router := by
  refine fun packets reached => ⟨fun some => ?_, ?_⟩
  · refine Classical.byContradiction fun still => free packets reached ⟨packets, some, fun _ h => h, fun p member => ?_⟩
    obtain ⟨before, after, rfl⟩ := List.append_of_mem member
    have going : ¬ R.arrived p.state := fun arrived => still ⟨_, .consume arrived⟩
    exact ⟨going, fun c t wants => Classical.byContradiction fun idle => still ⟨_, .take going wants idle⟩⟩
  · induction left : work togo packets using Nat.strongRecOn generalizing packets with
    | ind _ ih =>
      exact ⟨_, fun next move => ih _ (left ▸ work_falls invariant togo falls reached move) next (reached.move move) rfl⟩

/-! ## The model can deadlock -/

/-- A one-way ring of three nodes. A state is a node and a destination, and channel `x` leaves node `x`. -/
def ringOfThree : Routing (Fin 3 × Fin 3) (Fin 3) where
  injected _ := True
  arrived s := s.1 = s.2
  hop s c t := c = s.1 ∧ t = (s.1 + 1, s.2)

/-- On every router, three packets that each go two hops round the ring can block each other. -/
theorem ring_can_deadlock (router : Router) : ¬ DeadlockFree ringOfThree router := by
  have send {packets} (x : Fin 3) (reached : Reachable ringOfThree router packets) (idle : ∀ p ∈ packets, x ∉ p.held) :
      Reachable ringOfThree router (⟨(x + 1, x + 2), [x], none⟩ :: packets) := by
    have empty : router.keeps ([] : List (Fin 3)) = [] := by unfold Router.keeps; split <;> rfl
    have := (reached.inject (s := (x, x + 2)) trivial).move <| .advance <|
      .take (before := []) (by simp [ringOfThree]; omega) ⟨⟨rfl, rfl⟩, .inl rfl⟩ (by simpa [Busy, ringOfThree] using idle)
    simpa [empty] using this
  refine fun free => free _ (send 0 (send 1 (send 2 .empty (by decide)) (by decide)) (by decide))
    ⟨_, List.cons_ne_nil _ _, List.Subset.refl _, ?_⟩
  simp [ringOfThree, Busy, Wants]

end Packets
