import Kms.Terms

/-! What follows if every hop of a routing uses up a turn of a timetable. -/
namespace Kms

variable {rule : Rule} {s : State}

theorem Route.unique {one other : List Channel} (a : Route rule s one) (b : Route rule s other) : one = other := by
  induction a generalizing other with
  | arrived here => cases b <;> trivial
  | hop going offer _ ih =>
    cases b with
    | arrived here => contradiction
    | hop _ offer' rest =>
      cases offer.symm.trans offer'
      rw [ih rest]

/-- `On s clock`: the packet has used up no more than `clock` of the `turns`. Its next hop takes a later one,
at which that channel is `due`. -/
def Timetable (rule : Rule) (turns : Nat) (due : Channel → Nat → Prop) (On : State → Nat → Prop) : Prop :=
  ∀ s clock, On s clock → s.node ≠ s.dst → ∃ next vc now, rule s = some (next, vc) ∧
    due ⟨s.node, next, vc⟩ now ∧ clock ≤ now ∧ now < turns ∧ On (s.after next vc) (now + 1)

variable {turns clock : Nat} {due : Channel → Nat → Prop} {On : State → Nat → Prop}

theorem Timetable.arrives (table : Timetable rule turns due On) (on : On s clock) :
    ∃ route, Route rule s route ∧ route.length ≤ turns - clock ∧ ∀ c ∈ route, ∃ now, due c now := by
  induction left : turns - clock using Nat.strongRecOn generalizing s clock with
  | ind _ ih =>
    by_cases here : s.node = s.dst
    · exact ⟨[], .arrived here, Nat.zero_le _, nofun⟩
    obtain ⟨next, vc, now, offer, isDue, _, _, on'⟩ := table s clock on here
    obtain ⟨rest, route, _, all⟩ := ih _ (by omega) on' rfl
    exact ⟨_, .hop here offer route, by rw [List.length_cons]; omega, List.forall_mem_cons.2 ⟨⟨now, isDue⟩, all⟩⟩

/-- If a channel is only ever due at one turn, that turn is a rank which rises. -/
theorem Timetable.no_deadlock (table : Timetable rule turns due On) {isNode : Int → Prop}
    (start : ∀ src dst, isNode src → isNode dst → On (.start src dst) 0)
    (rank : Channel → Nat) (fixed : ∀ c now, due c now → rank c = now) (router : Packets.Router) :
    Packets.DeadlockFree (traffic isNode rule) router ∧ Packets.Drains (traffic isNode rule) router := by
  have climbs {s c t clock} (on : On s clock) (going : s.node ≠ s.dst) (hop : (traffic isNode rule).hop s c t) :
      clock ≤ rank c ∧ On t (rank c + 1) := by
    obtain ⟨next, vc, now, offer, isDue, early, -, on'⟩ := table s clock on going
    obtain ⟨_, _, offer', rfl, rfl⟩ := hop
    cases offer.symm.trans offer'
    exact fixed _ _ isDue ▸ ⟨early, on'⟩
  have invariant : Packets.Invariant (traffic isNode rule) fun s => ∃ clock, On s clock := {
    start := fun _ ⟨src, dst, a, b, eq⟩ _ => ⟨0, eq ▸ start src dst a b⟩
    offers := fun s ⟨clock, on⟩ going =>
      have ⟨next, vc, _, offer, _⟩ := table s clock on going
      ⟨_, _, next, vc, offer, rfl, rfl⟩
    keeps := fun _ _ _ ⟨_, on⟩ going hop _ => ⟨_, (climbs on going hop).2⟩ }
  have free := Packets.rank_rules_out_deadlock invariant (fun c => [rank c])
    (fun _ _ _ _ _ ⟨_, on⟩ going hop going' hop' => by
      have := (climbs (climbs on going hop).2 going' hop').1
      exact .rel (by omega)) router
  have length {s route} (h : Route rule s route) : Classical.epsilon (Route rule s) = route :=
    (Classical.epsilon_spec ⟨route, h⟩).unique h
  refine ⟨free, Packets.network_drains invariant free (fun s => (Classical.epsilon (Route rule s)).length) ?_⟩
  intro s c t ⟨_, on⟩ going hop
  obtain ⟨rest, route, -⟩ := table.arrives (climbs on going hop).2
  obtain ⟨_, _, offer, rfl, rfl⟩ := hop
  simp [length route, length (.hop going offer route)]

end Kms
