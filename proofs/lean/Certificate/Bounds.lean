import Certificate.Facts

/-!
# Which comparisons contradict each other

Fourier-Motzkin elimination, one bound at a time. Each bound is filed under its first unknown, and is added to those
that bound the same unknown from the other side. That finds every contradiction over the rationals. Rounding finds most
of those over the integers.
-/
namespace Bounds
open Cases Lean Meta Int.Internal.Linear

theorem sum (k l : Nat) (p q : Int) (h : p ≤ 0) (g : q ≤ 0) : k * p + l * q ≤ 0 :=
  Int.add_nonpos (Int.mul_nonpos_of_nonneg_of_nonpos (by omega) h) (Int.mul_nonpos_of_nonneg_of_nonpos (by omega) g)
theorem opposite (p : Int) (h : ¬ p ≤ 0) : 1 - p ≤ 0 := by omega
theorem quotient_low (a : Int) (k : Nat) : (k + 1 : Nat) * (a / (k + 1 : Nat)) - a ≤ 0 :=
  Int.sub_nonpos_of_le (Int.mul_ediv_self_le (by omega))
theorem quotient_high (a : Int) (k : Nat) : a - (k + 1 : Nat) * (a / (k + 1 : Nat)) - k ≤ 0 := by
  have := Int.lt_mul_ediv_self_add (x := a) (k := (k + 1 : Nat)) (by omega); omega

/-- Why a bound holds. Few bounds lead to a contradiction, and only those get a proof. -/
inductive Reason
  | given (fact : Fact)
  | sum (k l : Nat) (left right : Reason)
  | rounded (exact : Reason)

/-- `terms + constant ≤ 0` -/
structure Bound where
  terms : Poly
  constant : Int
  reason : Reason

def bound (all : Poly) (reason : Reason) : Bound :=
  let divisor := all.gcdCoeffs'
  let (all, reason) := if divisor > 1 then (all.div divisor, .rounded reason) else (all, reason)
  ⟨all.addConst (-all.getConst), all.getConst, reason⟩

/-- The bounds on each unknown: from above at twice its number, and from below in the next place. -/
abbrev Table := PersistentHashMap Nat (List Bound)

/-- The table with one more bound and all that follows from it, or else a bound that is false. -/
partial def add (table : Table) (new : Bound) : Except Bound Table :=
  match new.terms with
  | .num _ => if new.constant > 0 then .error new else .ok table
  | .add k unknown _ =>
    let place := 2 * unknown + (k < 0 : Bool).toNat
    let alike := table.findD place []
    if alike.any fun old => new.constant ≤ old.constant && old.terms == new.terms then .ok table else
    (table.findD (place ^^^ 1) []).foldlM (init := table.insert place (new :: alike.filter (·.terms != new.terms)))
      fun table other =>
        let (k, l) : Nat × Nat := (other.terms.leadCoeff.natAbs, k.natAbs)
        let all := ((new.terms.mul k).combine (other.terms.mul l)).addConst (k * new.constant + l * other.constant)
        add table (bound all (.sum k l new.reason other.reason))

def atMostZero (term : Lean.Expr) : Lean.Expr := mkIntLE term (mkIntLit 0)

def termOf (claim : Lean.Expr) : Lean.Expr := claim.appFn!.appArg!

/-- The simplest form of a bound, which may be `False`. -/
def simplified (fact : Fact) : MetaM Fact := do
  let some (simple, same) ← Simp.Arith.Int.simpLe? fact.claim false | throwError "{fact.claim} is not linear"
  return fact.gives simple (mkApp3 (mkConst ``Eq.mp [0]) fact.claim simple same)

def Reason.fact : Reason → MetaM Fact
  | .given fact => pure fact
  | .rounded exact => exact.fact >>= simplified
  | .sum k l left right => do
    let (h, g) := (← left.fact, ← right.fact)
    let (p, q) := (termOf h.claim, termOf g.claim)
    return h.and g (atMostZero (mkIntAdd (mkIntMul (mkIntLit k) p) (mkIntMul (mkIntLit l) q)))
      (mkApp4 (mkConst ``Bounds.sum) (toExpr k) (toExpr l) p q)

/-- `False`, from a bound that is false. -/
def Bound.absurd (wrong : Bound) : MetaM Fact := wrong.reason.fact >>= simplified

/-- The unknowns, and the parts of sums that are not linear. Earlier ones are eliminated first. -/
abbrev Atoms := IO.Ref (Array Lean.Expr)

/-- Of a fact `term ≤ 0`. -/
def boundOf (atoms : Atoms) (fact : Fact) : MetaM Bound := do
  let (sum, own) ← Simp.Arith.Int.toLinearExpr (termOf fact.claim)
  atoms.modify fun old => old ++ own.filter (!old.contains ·)
  let atoms ← atoms.get
  let rec renumbered : Poly → Poly
    | .add k x rest => (renumbered rest).insert k (2 ^ 20 - atoms.idxOf own[x]!)
    | constant => constant
  return bound (renumbered sum.norm) (.given fact)

/-- For each quotient by a number in the term, the two bounds that say what it is. -/
partial def onQuotients (says term : Lean.Expr) : MetaM (List Fact) := do
  (← Simp.Arith.Int.toLinearExpr term).2.toList.flatMapM fun atom => do
    let some (k + 1) := if atom.isAppOf ``HDiv.hDiv then atom.appArg!.nat? else none | return []
    let (a, whole) := (termOf atom, mkIntMul atom.appArg! atom)
    let by_ (rule : Name) (term : Lean.Expr) := Fact.always says (atMostZero term) (mkApp2 (mkConst rule) a (toExpr k))
    return by_ ``quotient_low (mkIntSub whole a) :: by_ ``quotient_high (mkIntSub (mkIntSub a whole) (mkIntLit k)) ::
      (← onQuotients says a)

/-- The fact `1 - term ≤ 0`, from `¬ term ≤ 0`. -/
def turned (fact : Fact) : Fact :=
  let term := termOf fact.claim.appArg!
  fact.gives (atMostZero (mkIntSub (mkIntLit 1) term)) (mkApp (mkConst ``opposite) term)

end Bounds
