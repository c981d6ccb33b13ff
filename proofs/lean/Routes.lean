import Packets

/-! # Induction on the hops of one route: it arrives, and no path is shorter -/
namespace Packets

variable {N S C : Type} {R : Routing S C} {I : S → Prop}

/-- `Path link a b n`: `n` links lead from `a` to `b`. -/
inductive Path (link : N → N → Prop) : N → N → Nat → Prop
  | nil {a} : Path link a a 0
  | cons {a b c n} : link a b → Path link b c n → Path link a c (n + 1)

/-- The shortest paths from `a` to `b` have `n` links. -/
def IsDistance (link : N → N → Prop) (a b : N) (n : Nat) : Prop := Path link a b n ∧ ∀ k, Path link a b k → n ≤ k

/-- No path has fewer links than a count that is 0 at the destination, and that no link lowers by more than 1. -/
theorem no_path_beats_the_count {link : N → N → Prop} {isNode : N → Prop} {dst : N} (count : N → Int)
    (arrival : count dst = 0)
    (bounded : ∀ a b, isNode a → a ≠ dst → link a b → isNode b ∧ count a ≤ count b + 1)
    {a : N} {k : Nat} (node : isNode a) (path : Path link a dst k) : count a ≤ k := by
  induction k generalizing a with
  | zero => cases path; omega
  | succ k ih =>
    by_cases away : a = dst
    · subst away; omega
    · obtain _ | ⟨linked, rest⟩ := path
      have ⟨next, _⟩ := bounded _ _ node away linked
      have := ih next rest
      omega

/-- A count that is 0 at the destination, that no link lowers by more than 1, and that is positive and lowered
by some link at each other node, is the distance. -/
theorem count_is_the_distance {link : N → N → Prop} {isNode : N → Prop} {dst : N} (count : N → Int)
    (arrival : count dst = 0)
    (bounded : ∀ a b, isNode a → a ≠ dst → link a b → isNode b ∧ count a ≤ count b + 1)
    (nearer : ∀ a, isNode a → a ≠ dst → 0 < count a ∧ ∃ b, link a b ∧ count b = count a - 1)
    {a : N} (node : isNode a) : IsDistance link a dst (count a).toNat := by
  constructor
  · induction left : (count a).toNat generalizing a with
    | zero => exact (Classical.byContradiction fun away => by have := (nearer a node away).1; omega : a = dst) ▸ .nil
    | succ n ih =>
      have away : a ≠ dst := by rintro rfl; omega
      have ⟨_, b, linked, _⟩ := nearer a node away
      exact .cons linked (ih (bounded a b node away linked).1 (by omega))
  · exact fun k path => Int.toNat_le.2 (no_path_beats_the_count count arrival bounded node path)

/-- `ArrivesIn R s n`: a packet in state `s` is never without a hop, and arrives after exactly `n`, whichever it takes. -/
inductive ArrivesIn (R : Routing S C) : S → Nat → Prop
  | now {s} : R.arrived s → ArrivesIn R s 0
  | later {s n} : ¬ R.arrived s → (∃ c t, R.hop s c t) → (∀ c t, R.hop s c t → ArrivesIn R t n) → ArrivesIn R s (n + 1)

/-- If a count is 0 on arrival and each hop lowers it by 1, every route has that many hops. `togo` only shows that
routes end: it may be the count itself, or come from `progress_rules_out_loops`. -/
theorem hops_are_as_counted (invariant : Invariant R I) (count : S → Int) (togo : S → Nat)
    (arrival : ∀ s, R.arrived s → count s = 0)
    (falls : ∀ s c t, I s → ¬ R.arrived s → R.hop s c t → count t = count s - 1 ∧ togo t < togo s)
    {s : S} (inv : ¬ R.arrived s → I s) : ∃ n : Nat, count s = n ∧ ArrivesIn R s n := by
  induction left : togo s using Nat.strongRecOn generalizing s with
  | ind _ ih =>
    by_cases going : R.arrived s
    · exact ⟨0, arrival s going, .now going⟩
    · have onward (c t) (hop : R.hop s c t) : ∃ n : Nat, count s = n + 1 ∧ ArrivesIn R t n := by
        have ⟨_, _⟩ := falls s c t (inv going) going hop
        have ⟨n, _, arrives⟩ := ih _ (by omega) (invariant.keeps s c t (inv going) going hop) rfl
        exact ⟨n, by omega, arrives⟩
      have ⟨c, t, hop⟩ := invariant.offers s (inv going) going
      have ⟨n, counted, _⟩ := onward c t hop
      refine ⟨n + 1, counted, .later going ⟨c, t, hop⟩ fun d u other => ?_⟩
      have ⟨k, _, arrives⟩ := onward d u other
      exact (by omega : k = n) ▸ arrives

/-- In a finite network, anything that rises from each hop to the next rules out loops: there is a bound on the
hops to go, which falls at each hop. With `network_drains`, it follows that every packet arrives. -/
theorem progress_rules_out_loops (progress : S → C → S → List Int)
    (values : List (List Int)) (finite : ∀ s c t, I s → ¬ R.arrived s → R.hop s c t → progress s c t ∈ values)
    (rises : ∀ s c t d u, I s → ¬ R.arrived s → R.hop s c t → ¬ R.arrived t → R.hop t d u →
      progress s c t < progress t d u) :
    ∃ togo : S → Nat, (∀ s, togo s ≤ values.length) ∧
      ∀ s c t, I s → ¬ R.arrived s → R.hop s c t → togo t < togo s := by
  classical
  let ahead (s : S) (value : List Int) : Bool := ¬ R.arrived s ∧ ∃ c t, R.hop s c t ∧ progress s c t ≤ value
  refine ⟨fun s => values.countP (ahead s), fun _ => List.countP_le_length, fun s c t inv going hop => ?_⟩
  have higher (value) (later : ahead t value) : progress s c t < value :=
    have ⟨on, d, u, next, below⟩ := of_decide_eq_true later
    Std.lt_of_lt_of_le (rises s c t d u inv going hop on next) below
  have fewer (some : List (List Int)) : some.countP (ahead t) ≤ some.countP (ahead s) :=
    List.countP_mono_left fun value _ later => decide_eq_true ⟨going, c, t, hop, List.le_of_lt (higher value later)⟩
  have passed : ¬ ahead t (progress s c t) := fun later => List.lt_irrefl _ (higher _ later)
  have taken : ahead s (progress s c t) := decide_eq_true ⟨going, c, t, hop, List.le_refl _⟩
  obtain ⟨before, after, rfl⟩ := List.append_of_mem (finite s c t inv going hop)
  have := fewer before
  have := fewer after
  simp only [List.countP_append, List.countP_cons_of_pos taken, List.countP_cons_of_neg passed]
  omega

end Packets
