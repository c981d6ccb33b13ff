import Python

/-! # The terms that `by_running` understands, and the equations by which it evaluates them -/
namespace Cases

/-- The code does not raise, and its value has the property. -/
def Gives {α : Type} (code : Option α) (property : α → Prop) : Prop := ∃ a, code = some a ∧ property a

def All {α : Type} (p : α → Prop) : List α → Prop | [] => True | x :: xs => p x ∧ All p xs
def Any {α : Type} (p : α → Prop) : List α → Prop | [] => False | x :: xs => p x ∨ Any p xs

/-- An implication whose premise is looked at only in the cases where the conclusion is false. -/
def Given (premise conclusion : Prop) : Prop := premise → conclusion

open Classical in
noncomputable def branch {α : Type} (c : Prop) (a b : α) : α := if c then a else b

noncomputable def pick (c : Prop) (a b : Int) : Int := branch c a b

def each {α σ : Type} (body : α → σ → Option (ForInStep σ)) : List α → σ → Option σ
  | [], state => some state
  | x :: xs, state => (body x state).bind fun | .done last => some last | .yield next => each body xs next

variable {α β : Type}

theorem all_iff {p : α → Prop} {xs} : All p xs ↔ ∀ x ∈ xs, p x := by induction xs <;> simp [All, *]
theorem any_iff {p : α → Prop} {xs} : Any p xs ↔ ∃ x ∈ xs, p x := by induction xs <;> simp [Any, *]

theorem for_eq (xs : List α) (s : β) (body : α → β → Option (ForInStep β)) : forIn xs s body = each body xs s := by
  induction xs generalizing s with
  | nil => rfl
  | cons x xs ih => rw [List.forIn_cons, each]; congr; funext step; cases step <;> simp [ih]

theorem mem_eq (x : α) (xs : List α) : (x ∈ xs) = Any (x = ·) xs := by simp [any_iff]
theorem gives_some (a : α) (k : α → Prop) : Gives (some a) k = k a := by simp [Gives]
theorem gives_none (k : α → Prop) : Gives none k = False := by simp [Gives]
theorem pair_eq (a c : α) (b d : β) : ((a, b) = (c, d)) = (a = c ∧ b = d) := by simp
theorem hop_eq (a c : α) (b d : Int) : (Py.Hop.mk a b = ⟨c, d⟩) = (a = c ∧ b = d) := by simp
theorem iff_eq (p q : Prop) : (p ↔ q) = branch p q (¬ q) := by by_cases p <;> simp [branch, *]
theorem below_cons (a b : Int) (as bs : List Int) : (a :: as < b :: bs) = (a ≤ b ∧ (a < b ∨ as < bs)) := by
  rw [List.cons_lt_cons_iff]; grind
theorem below_nil (as : List Int) : (as < []) = False := by simp
theorem lt_eq (a b : Int) : (a < b) = ¬ b ≤ a := by simp
theorem beq_eq [BEq α] [LawfulBEq α] [DecidableEq α] (a b : α) : (a == b) = decide (a = b) := by grind
theorem decide_eq (p : Prop) [Decidable p] : decide p = branch p true false := by simp [branch]
theorem ite_eq (p : Prop) [Decidable p] (a b : α) : ite p a b = branch p a b := by simp [branch]
theorem branch_yes (a b : α) : branch True a b = a := if_pos trivial
theorem branch_no (a b : α) : branch False a b = b := if_neg id
theorem imp_eq (p q : Prop) : (p → q) = (¬ p ∨ q) := by by_cases p <;> simp [*]
theorem same_eq (a b : Int) : (a = b) = (a ≤ b ∧ b ≤ a) := propext Int.eq_iff_le_and_ge
theorem py_mod (a b : Int) : Py.mod a b = if 0 < b then some (a % b) else if b = 0 then none else some (a.fmod b) := by
  split
  · exact Py.mod_of_pos ‹_›
  · rfl
theorem py_div (a b : Int) : Py.div a b = if 0 < b then some (a / b) else if b = 0 then none else some (a.fdiv b) := by
  split
  · exact Py.div_of_pos ‹_›
  · rfl
theorem parity (a : Int) : a % 2 = if a ≤ 2 * (a / 2) then 0 else 1 := by omega

theorem low_bit : ∀ a : Int, a &&& 1 = a % 2
  | .ofNat a => by show ((a &&& 1 : Nat) : Int) = (a : Int) % 2; rw [Nat.and_one_is_mod]; omega
  | .negSucc a => by
    show ((1 ^^^ (1 &&& a) : Nat) : Int) = _
    rcases Nat.mod_two_eq_zero_or_one a with h | h <;> rw [Nat.one_and_eq_mod_two, h] <;> simp <;> omega

theorem count_down (a : Int) : a.toNat = if a ≤ 0 then 0 else (a - 1).toNat + 1 := by split <;> omega
theorem shift_left (a : Int) (n : Nat) : a <<< n = a * (2 ^ n : Nat) := by simp [Int.shiftLeft_eq]

/-- A remainder about which nothing is known. -/
def far (a b : Int) : Int := a % b

/-- A quotient about which nothing is known. -/
def turns (a b : Int) : Int := a / b

/-- A quotient by an unknown is a number, within a turn of zero. -/
theorem few (a b : Int) : a / b =
    if 0 ≤ a then (if a < b then 0 else if a - b < b then 1 else turns a b) else if 0 ≤ a + b then -1 else turns a b := by
  repeat' split
  all_goals first | rfl | exact (Int.ediv_eq_iff_of_pos (by omega)).2 (by omega)

/-- A remainder by an unknown is linear within two turns of zero. -/
theorem near (a b : Int) : a % b =
    if 0 ≤ a then (if a < b then a else if a - b < b then a - b else if a - b - b < b then a - b - b else far a b)
    else if 0 ≤ a + b then a + b else if 0 ≤ a + b + b then a + b + b else far a b := by
  have small (c : Int) (same : c % b = a % b) (low : 0 ≤ c) (high : c < b) : a % b = c :=
    same ▸ Int.emod_eq_of_lt low high
  repeat' split
  all_goals first | rfl | exact small _ (by simp) (by omega) (by omega)

instance (p : Int → Prop) : Nonempty {x // p x → ∀ y, p y} :=
  (Classical.em (∀ y, p y)).elim (fun all => ⟨0, fun _ => all⟩) fun some =>
    (Classical.not_forall.1 some).elim fun x lacks => ⟨x, (absurd · lacks)⟩

/-- An integer that lacks the property, if any does. -/
noncomputable opaque hardest (p : Int → Prop) : {x // p x → ∀ y, p y}

/-! How steps are joined. What holds in every case comes first, so that the kernel checks it once. -/

theorem first (p q : Prop) (h : p) (_ : q) : p := h

theorem not_untrue (p : Prop) (h : ¬ ¬ p) : p = True := eq_true (Classical.not_not.1 h)

theorem through (e : β) (f : α → β) (a : α) (start : e = f a) (v : α) (r : β) (part : a = v) (rest : f v = r) : e = r :=
  start.trans (part ▸ rest)

theorem back (e : Prop) (f : α → Prop) (a : α) (start : e = f a) (v : α) (part : a = v) (rest : f v) : e :=
  start ▸ part ▸ rest

end Cases
