import Lean

/-!
# Proofs that hold under some assumptions

Assumptions are numbered, and a set of them is the number with those bits. So a proof has no binder for them: it is the
same term in every case in which it serves, and the kernel checks it once.
-/
namespace Cases

/-- The claim follows from this set of assumptions. `says` gives what each one says. -/
structure Under (says : Nat → Prop) (set : Nat) (claim : Prop) : Prop where
  given : (∀ i, set.testBit i → says i) → claim

namespace Under
variable (says : Nat → Prop)

theorem always (p : Prop) (h : p) : Under says 0 p := ⟨fun _ => h⟩

theorem closed (p : Prop) (h : Under says 0 p) : p := h.given (by simp)

theorem assumed (i : Nat) (p : Prop) (is : says i = p) : Under says (Nat.pow 2 i) p :=
  ⟨fun all => is ▸ all i Nat.testBit_two_pow_self⟩

theorem one (p q : Prop) (rule : p → q) (m : Nat) (h : Under says m p) : Under says m q := ⟨rule ∘ h.given⟩

theorem two (p q r : Prop) (rule : p → q → r) (m n : Nat) (h : Under says m p) (g : Under says n q) :
    Under says (Nat.lor m n) r :=
  ⟨fun (all : ∀ i, (m ||| n).testBit i → _) =>
    rule (h.given fun i bit => all i (by simp [bit])) (g.given fun i bit => all i (by simp [bit]))⟩

theorem discharged (i : Nat) (p : Prop) (is : says i = p) (q : Prop) (m : Nat)
    (h : Under says (Nat.lor m (Nat.pow 2 i)) q) : Under says m (p → q) :=
  ⟨fun all holds => h.given fun j (bit : (m ||| 2 ^ i).testBit j) => by
    simp only [Nat.testBit_or, Nat.testBit_two_pow, Bool.or_eq_true, decide_eq_true_eq] at bit
    exact bit.elim (all j) (· ▸ is ▸ holds)⟩
end Under

open Lean

/-- `proof` is of `Under says uses claim`. -/
structure Fact where
  (says claim proof : Expr)
  uses : Nat

def Fact.always (says claim proof : Expr) : Fact := ⟨says, claim, mkApp3 (mkConst ``Under.always) says claim proof, 0⟩

/-- The start of a rule on the assumption with this number. -/
def onAssumption (rule : Name) (says : Expr) (number : Nat) (claim : Expr) : Expr :=
  let number := mkRawNatLit number
  mkApp4 (mkConst rule) says number claim (mkApp2 (mkConst ``Eq.refl [1]) (.sort 0) (says.app number))

def Fact.assumed (says : Expr) (number : Nat) (claim : Expr) : Fact :=
  ⟨says, claim, onAssumption ``Under.assumed says number claim, 1 <<< number⟩

/-- `rule` leads from the fact to the claim. -/
def Fact.gives (h : Fact) (claim rule : Expr) : Fact :=
  { h with claim, proof := mkApp6 (mkConst ``Under.one) h.says h.claim claim rule (mkRawNatLit h.uses) h.proof }

/-- `rule` leads from both facts to the claim. -/
def Fact.and (h g : Fact) (claim rule : Expr) : Fact :=
  let start := mkApp5 (mkConst ``Under.two) h.says h.claim g.claim claim rule
  ⟨h.says, claim, mkApp4 start (mkRawNatLit h.uses) (mkRawNatLit g.uses) h.proof g.proof, h.uses ||| g.uses⟩

/-- That the assumption, which the fact must use, implies it. -/
def Fact.without (h : Fact) (number : Nat) (premise : Expr) : Fact :=
  let (start, uses) := (onAssumption ``Under.discharged h.says number premise, h.uses ^^^ 1 <<< number)
  ⟨h.says, .forallE `h premise h.claim .default, mkApp3 start h.claim (mkRawNatLit uses) h.proof, uses⟩

end Cases
