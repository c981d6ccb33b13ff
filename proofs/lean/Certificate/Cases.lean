import Certificate.Bounds
import Certificate.Plans

/-!
# A tactic that runs code on unknown integers

`by_running` evaluates its goal. When it meets a comparison that does not follow from those that it has assumed, it
takes both cases. Each result records the assumptions that it used, and serves again wherever they hold. Nothing here
has to be believed: the kernel checks the proof that it builds.
-/
namespace Cases
open Lean Meta

structure Scope where
  assumed : Nat := 0
  bounds : Bounds.Table := {}
  /-- The premises of `Given`. -/
  postponed : List Fact := []

abbrev Known := IO.Ref (Std.HashMap Expr (List Fact))

structure Memory where
  /-- A constant that is defined at the end, when all assumptions are known. -/
  says : Expr
  plans : Plans
  (values comparisons proofs : Known)
  /-- For an expression, the last set of assumptions under which it had no value, and the comparison that it needed. -/
  stuck : IO.Ref (Std.HashMap Expr (Nat × Nat))
  atoms : Bounds.Atoms
  /-- A claim has an even number, and its negation the next. -/
  numbers : IO.Ref (Std.HashMap Expr Nat)
  assumptions : IO.Ref (Array (Expr × List Bounds.Bound))

/-- The exception is the number of a comparison that is needed and undecided. -/
abbrev Run := ExceptT Nat MetaM

def recalled (known : Known) (scope : Scope) (e : Expr) : BaseIO (Option Fact) :=
  return ((← known.get).getD e []).find? fun fact => fact.uses &&& scope.assumed == fact.uses

def remember (known : Known) (e : Expr) (fact : Fact) : BaseIO Fact := do
  known.modify (·.alter e fun old => fact :: old.getD [])
  return fact

/-- Looks the answer up, or else finds it and keeps it. -/
def answered (known : Known) (stuck : IO.Ref (Std.HashMap Expr (Nat × Nat))) (scope : Scope) (e : Expr)
    (answer : Unit → Run Fact) : Run Fact := ExceptT.mk do
  if let some fact ← recalled known scope e then pure (.ok fact) else
  if let some (_, number) := (← stuck.get)[e]?.filter (·.1 == scope.assumed) then pure (.error number) else
  match ← (answer ()).run with
  | .ok fact => .ok <$> remember known e fact
  | .error number => stuck.modify (·.insert e (scope.assumed, number)) *> pure (.error number)

def equation (type a b : Expr) : Expr := mkApp3 (mkConst ``Eq [1]) type a b

/-- Of an equation. -/
def Fact.value (fact : Fact) : Expr := fact.claim.appArg!

/-- That the assumption with this number implies the fact, whether or not the fact uses it. -/
def Fact.given (fact premise : Fact) (number : Nat) : Fact :=
  (fact.and premise fact.claim (mkApp2 (mkConst ``first) fact.claim premise.claim)).without number premise.claim

variable (memory : Memory)

def assumption (number : Nat) : BaseIO Fact := return .assumed memory.says number (← memory.assumptions.get)[number]!.1

def numbered (claim : Expr) (isComparison : Bool) : MetaM Nat := do
  if let some number := (← memory.numbers.get)[claim]? then pure number else
  let number := (← memory.assumptions.get).size
  let bounds (fact : Fact) : MetaM (List Bounds.Bound) := do
    ((← Bounds.onQuotients memory.says (Bounds.termOf claim)) ++ [fact]).mapM (Bounds.boundOf memory.atoms)
  let yes ← if isComparison then bounds (.assumed memory.says number claim) else pure []
  let no ← if isComparison then bounds (Bounds.turned (.assumed memory.says (number + 1) (mkNot claim))) else pure []
  memory.assumptions.modify (· |>.push (claim, yes) |>.push (mkNot claim, no))
  memory.numbers.modify (·.insert claim number)
  return number

/-- The scope with one more assumption, or else a bound that is false. -/
def assuming (scope : Scope) (number : Nat) : BaseIO (Except Bounds.Bound Scope) :=
  return ((← memory.assumptions.get)[number]!.2.foldlM Bounds.add scope.bounds).map fun bounds =>
    { scope with bounds, assumed := scope.assumed ||| 1 <<< number }

/-- `claim = True` or `claim = False`, by the rule. -/
def truth (fact : Fact) (claim : Expr) (holds : Bool) (rule : Name) : Fact :=
  fact.gives (equation (.sort 0) claim (mkConst (if holds then ``True else ``False))) (mkApp (mkConst rule) claim)

/-- The value of a comparison. -/
def decided (scope : Scope) (claim : Expr) : Run Fact := do
  let number ← numbered memory claim true
  let refuted (number : Nat) (holds : Bool) (rule : Name) (otherwise : Run Fact) : Run Fact := do
    let .error wrong ← assuming memory scope number | otherwise
    let premise ← assumption memory number
    return truth ((← wrong.absurd).given premise number) claim holds rule
  if scope.assumed.testBit number then return truth (← assumption memory number) claim true ``eq_true
  else if scope.assumed.testBit (number + 1) then return truth (← assumption memory (number + 1)) claim false ``eq_false
  else refuted number false ``eq_false (refuted (number + 1) true ``not_untrue (throwThe Nat number))

def Plan.proof (plan : Plan) : Expr := plan.proof?.getD (mkApp2 (mkConst ``Eq.refl [1]) plan.type plan.expr)

/-- The fact `e = value`. The value of a proposition is `True` or `False`. -/
partial def value (scope : Scope) (e : Expr) : Run Fact := answered memory.values memory.stuck scope e fun _ => do
  let plan ← planned memory.plans e
  match plan.next with
    | .done => pure (.always memory.says (equation plan.type e plan.expr) plan.proof)
    | .compare => do
      let fact ← answered memory.comparisons memory.stuck scope plan.expr fun _ => decided memory scope plan.expr
      let rule := mkApp5 (mkConst ``Eq.trans [1]) plan.type e plan.expr fact.value plan.proof
      pure (fact.gives (equation plan.type e fact.value) rule)
    | .inside around part => do
      let inner ← value scope part
      let rest ← value scope (around.bindingBody!.instantiate1 inner.value)
      let rule := mkApp6 (mkConst ``through) around.bindingDomain! plan.type e around part plan.proof
      pure (inner.and rest (equation plan.type e rest.value) (mkApp2 rule inner.value rest.value))

partial def conjuncts (fact : Fact) : MetaM (List Fact) := do
  let plan ← planned memory.plans fact.claim
  let some (p, q) := plan.expr.and? | return [fact]
  let both := fact.gives plan.expr (mkApp3 (mkConst ``Eq.mp [0]) fact.claim plan.expr plan.proof)
  let side (claim : Expr) (rule : Name) := conjuncts (both.gives claim (mkApp2 (mkConst rule) p q))
  return (← side p ``And.left) ++ (← side q ``And.right)

/-- A contradiction among the comparisons, if rounding missed one. -/
def byOmega (scope : Scope) : MetaM Fact := do
  let facts := (← memory.assumptions.get).toList.zipIdx.filterMap fun ((claim, bounds), number) =>
    if scope.assumed.testBit number && !bounds.isEmpty then some (Fact.assumed memory.says number claim) else none
  let claim := facts.foldr (fun fact rest => Expr.forallE `h fact.claim rest .default) (mkConst ``False)
  let goal ← mkFreshExprMVar claim
  let (given, rest) ← goal.mvarId!.intros
  try rest.withContext (Elab.Tactic.Omega.omega (given.toList.map .fvar) rest)
  catch _ => throwError "by_running finds the goal false where {facts.map (·.claim)}"
  return facts.foldl (fun rule fact => rule.and fact rule.claim.bindingBody! (mkApp (mkConst ``id [0]) rule.claim))
    (.always memory.says claim (← instantiateMVars goal))

/-- That this case cannot occur, as one of these premises is false. An earlier one waits for `needed`. -/
def impossible (scope : Scope) (needed : Option Nat) : List Fact → MetaM (Except Nat Fact)
  | [] => needed.elim (.ok <$> byOmega memory scope) (pure ∘ .error)
  | premise :: others => do
    match ← (value memory scope premise.claim).run with
    | .error comparison => impossible scope (needed <|> some comparison) others
    | .ok fact =>
      if fact.value.isTrue then impossible scope needed others
      else return .ok (fact.and premise fact.value (mkApp2 (mkConst ``Eq.mp [0]) premise.claim fact.value))

mutual
/-- Takes cases until the attempt meets no undecided comparison. -/
partial def prove (scope : Scope) (goal : Expr) : MetaM Fact := do
  if let some fact ← recalled memory.proofs scope goal then pure fact else
  match ← (attempt scope goal).run with
  | .ok fact => remember memory.proofs goal fact
  | .error number =>
    let case (number : Nat) : MetaM Fact := do
      let .ok scope ← assuming memory scope number | cannot goal
      prove scope goal
    let yes ← case number
    if !yes.uses.testBit number then pure yes else
    let no ← case (number + 1)
    if !no.uses.testBit (number + 1) then pure no else
    let claim := (← assumption memory number).claim
    remember memory.proofs goal <| (yes.without number claim).and (no.without (number + 1) (mkNot claim)) goal
      (mkApp2 (mkConst ``Classical.byCases) claim goal)

/-- The parts of a conjunction are proved apart, so that their cases do not multiply. -/
partial def attempt (scope : Scope) (goal : Expr) : Run Fact := do
  if goal.isFalse then ExceptT.mk (impossible memory scope none scope.postponed) else
  let plan ← planned memory.plans goal
  let via (fact : Fact) : Fact := fact.gives goal (mkApp3 (mkConst ``Eq.mpr [0]) goal plan.expr plan.proof)
  if let some (p, q) := plan.expr.and? then
    return via ((← prove scope p).and (← prove scope q) plan.expr (mkApp2 (mkConst ``And.intro) p q))
  else if let some (p, q) := plan.expr.app2? ``Given then
    let number ← numbered memory p false
    let premise ← assumption memory number
    let postponed := (← conjuncts memory premise) ++ scope.postponed
    let fact ← prove { scope with assumed := scope.assumed ||| premise.uses, postponed } q
    return via (fact.given premise number)
  else if plan.expr.isTrue then return via (.always memory.says plan.expr (mkConst ``True.intro))
  else
    let (around, part) := match plan.next with
      | .inside around part => (around, part)
      | _ => (.lam `x (.sort 0) (.bvar 0) .default, plan.expr)
    let inner ← value memory scope part
    let rest ← prove scope (around.bindingBody!.instantiate1 inner.value)
    return inner.and rest goal (mkApp6 (mkConst ``back) around.bindingDomain! goal around part plan.proof inner.value)
end

def define (name : Name) (type value : Expr) : MetaM Unit := do
  addDecl (.defnDecl { name, levelParams := [], type, value, hints := .opaque, safety := .safe })
  setIrreducibleAttribute name

/-- Proves a claim about all integers for `hardest` ones. As constants, they let all terms be shared. -/
partial def proveForAll (goal : Expr) : MetaM Expr := do
  let .forallE name (.const ``Int _) body _ := goal
    | return mkApp3 (mkConst ``Under.closed) memory.says goal (← prove memory {} goal).proof
  let name ← mkAuxDeclName name.eraseMacroScopes
  let chosen := mkApp (mkConst ``hardest) (.lam `x Int.mkType body .default)
  define name Int.mkType (.proj ``Subtype 0 chosen)
  memory.atoms.modify (·.push (mkConst name))
  return .app (.proj ``Subtype 1 chosen) (← proveForAll (body.instantiate1 (mkConst name)))

elab "by_running" : tactic => Elab.Tactic.liftMetaFinishingTactic fun goal => do
  let unknowns ← (← getLCtx).getFVars.filterM fun x => return (← instantiateMVars (← inferType x)).isConstOf ``Int
  let claim ← instantiateMVars (← mkForallFVars unknowns (← instantiateMVars (← goal.getType)).cleanupAnnotations)
  let says ← mkAuxDeclName `says
  let memory : Memory := {
    says := mkConst says, plans := ← IO.mkRef {}, values := ← IO.mkRef {}, comparisons := ← IO.mkRef {}
    proofs := ← IO.mkRef {}, stuck := ← IO.mkRef {}, atoms := ← IO.mkRef #[], numbers := ← IO.mkRef {}
    assumptions := ← IO.mkRef #[] }
  let proof ← proveForAll memory claim
  let claims := RArray.ofArray (((← memory.assumptions.get).map (·.1)).push (mkConst ``True)) (by simp)
  define says (← mkArrow Nat.mkType (.sort 0))
    (mkApp2 (mkConst ``RArray.get [0]) (.sort 0) (← claims.toExpr (.sort 0) id))
  goal.assign (mkAppN (mkConst (← mkAuxLemma [] claim proof)) unknowns)

end Cases
