import Lean
import Python

/-!
# A tactic that runs code on unknown integers

`by_running` evaluates its goal. When it meets a comparison that `omega` cannot decide from those that it has
assumed, it takes both cases. Each result becomes a lemma that assumes only the comparisons that it used, and
serves again wherever they hold. Nothing here has to be believed: the kernel checks the proofs that it builds.
-/
namespace Cases

/-- The code does not raise, and its value has the property. -/
def Gives {α : Type} (code : Option α) (property : α → Prop) : Prop := ∃ a, code = some a ∧ property a

def All {α : Type} (p : α → Prop) : List α → Prop | [] => True | x :: xs => p x ∧ All p xs
def Any {α : Type} (p : α → Prop) : List α → Prop | [] => False | x :: xs => p x ∨ Any p xs

/-- An implication whose premise is looked at only in the cases where the conclusion is false. -/
def Given (premise conclusion : Prop) : Prop := premise → conclusion

open Classical in
noncomputable def pick (c : Prop) (a b : Int) : Int := if c then a else b

def each {α σ : Type} (body : α → σ → Option (ForInStep σ)) : List α → σ → Option σ
  | [], state => some state
  | x :: xs, state => (body x state).bind fun | .done last => some last | .yield next => each body xs next

section Rules
variable {α β : Type} {p q : Prop}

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
theorem iff_eq (p q : Prop) : (p ↔ q) = (p ∧ q ∨ ¬ p ∧ ¬ q) := by grind
theorem below_cons (a b : Int) (as bs : List Int) : (a :: as < b :: bs) = (a ≤ b ∧ (a < b ∨ as < bs)) := by
  rw [List.cons_lt_cons_iff]; grind
theorem below_nil (as : List Int) : (as < []) = False := by simp
theorem lt_eq (a b : Int) : (a < b) = ¬ b ≤ a := by simp
theorem beq_eq [BEq α] [LawfulBEq α] [DecidableEq α] (a b : α) : (a == b) = decide (a = b) := by grind
theorem decide_eq (p : Prop) [Decidable p] : decide p = if p then true else false := by simp
theorem py_mod (a b : Int) : Py.mod a b = if 0 < b then some (a % b) else if b = 0 then none else some (a.fmod b) := by
  split
  · exact Py.mod_of_pos ‹_›
  · rfl
theorem py_div (a b : Int) : Py.div a b = if 0 < b then some (a / b) else if b = 0 then none else some (a.fdiv b) := by
  split
  · exact Py.div_of_pos ‹_›
  · rfl
theorem parity (a : Int) : a % 2 = if 2 ∣ a then 0 else 1 := by omega

theorem low_bit : ∀ a : Int, a &&& 1 = a % 2
  | .ofNat a => by show ((a &&& 1 : Nat) : Int) = (a : Int) % 2; rw [Nat.and_one_is_mod]; omega
  | .negSucc a => by
    show ((1 ^^^ (1 &&& a) : Nat) : Int) = _
    rcases Nat.mod_two_eq_zero_or_one a with h | h <;> rw [Nat.one_and_eq_mod_two, h] <;> simp <;> omega

/-- A remainder about which nothing is known. -/
def far (a b : Int) : Int := a % b

/-- A remainder by an unknown is linear within two turns of zero. -/
theorem near (a b : Int) : a % b =
    if 0 ≤ a then (if a < b then a else if a - b < b then a - b else if a - b - b < b then a - b - b else far a b)
    else if 0 ≤ a + b then a + b else if 0 ≤ a + b + b then a + b + b else far a b := by
  have small (c : Int) (same : c % b = a % b) (low : 0 ≤ c) (high : c < b) : a % b = c :=
    same ▸ Int.emod_eq_of_lt low high
  repeat' split
  all_goals first | rfl | exact small _ (by simp) (by omega) (by omega)

theorem and_left (h : p = False) : (p ∧ q) = False := by simp [h]
theorem and_right (h : q = False) : (p ∧ q) = False := by simp [h]
theorem and_both (h : p = True) (g : q = True) : (p ∧ q) = True := by simp [h, g]
theorem or_left (h : p = True) : (p ∨ q) = True := by simp [h]
theorem or_right (h : q = True) : (p ∨ q) = True := by simp [h]
theorem or_both (h : p = False) (g : q = False) : (p ∨ q) = False := by simp [h, g]
theorem not_yes (h : p = True) : (¬ p) = False := by simp [h]
theorem not_no (h : p = False) : (¬ p) = True := by simp [h]
theorem imp_eq (p q : Prop) : (p → q) = (¬ p ∨ q) := by grind
end Rules

open Lean Meta

/-- For each head, the equations that are tried on it once its arguments are values. -/
def rules : Name → List Name
  | ``ForIn.forIn => [``for_eq] | ``Membership.mem => [``mem_eq] | ``Gives => [``gives_some, ``gives_none]
  | ``Eq => [``pair_eq, ``hop_eq, ``List.cons.injEq] | ``LT.lt => [``lt_eq, ``below_cons, ``below_nil]
  | ``BEq.beq => [``beq_eq] | ``Py.mod => [``py_mod] | ``Py.div => [``py_div]
  | ``Min.min => [``Int.min_def] | ``Max.max => [``Int.max_def] | ``HAnd.hAnd => [``low_bit]
  | _ => []

structure Scope where
  unknowns : Array Expr
  /-- The unknowns that have no name. Those that have one are the sizes. -/
  coordinates : Array Expr
  /-- The proof of each statement that is assumed. -/
  assumed : PersistentHashMap Expr Expr := {}
  /-- The assumed comparisons, each with a bit for every coordinate in it. -/
  comparisons : List (Expr × Nat) := []
  postponed : List Expr := []

structure Known where
  premises : Array Expr
  value : Expr
  lemma : Option Expr

structure Memory where
  /-- By what was evaluated or, with `true`, proved. -/
  known : Std.HashMap (Bool × Expr) (Array Known) := {}
  undecided : Std.HashSet (Expr × List Expr) := {}

/-- The exception is a comparison that is needed and undecided. -/
abbrev Run := ExceptT Expr (ReaderT Scope (StateRefT Memory MetaM))

def bitsOf (unknowns : Array Expr) (e : Expr) : Nat :=
  unknowns.foldl (fun bits x => 2 * bits + (e.containsFVar x.fvarId!).toNat) 0

/-- Looks the question up, or answers it and keeps the proof as a lemma. -/
def remembered (isGoal : Bool) (e : Expr) (answer : Run Simp.Result) : Run Simp.Result := do
  let scope ← read
  let used (known : Known) : Simp.Result :=
    { expr := known.value, proof? := known.lemma.map (mkAppN · (known.premises.map scope.assumed.find!)) }
  if let some known := ((← get).known.getD (isGoal, e) #[]).find? (·.premises.all scope.assumed.contains) then
    return used known
  let result ← answer
  let known : Known ← show MetaM Known from do
    let some proof := result.proof? | return ⟨#[], result.expr, none⟩
    let statement ← if isGoal then pure e else mkEq e result.expr
    let free := (collectFVars (collectFVars {} statement) proof).fvarSet
    let all := (← getLCtx).getFVars.filter (free.contains ·.fvarId!)
    let (unknowns, proofs) := all.partition scope.unknowns.contains
    let name ← mkAuxLemma [] (← mkForallFVars all statement) (← mkLambdaFVars all proof)
    return ⟨← proofs.mapM inferType, result.expr, mkAppN (mkConst name) unknowns⟩
  modify fun memory => { memory with known := memory.known.alter (isGoal, e) fun old => (old.getD #[]).push known }
  return used known

/-- A proof by `omega` that the claim contradicts the facts. -/
def refute (facts : List Expr) (claim : Expr) : MetaM (Option Expr) := withLocalDeclD `h claim fun h => do
  let goal ← mkFreshExprMVar (mkConst ``False)
  try
    Elab.Tactic.Omega.omega (h :: facts) goal.mvarId!
    return some (← mkLambdaFVars #[h] (← instantiateMVars goal))
  catch _ => return none

def truth (holds : Bool) (proof : Expr) : Simp.Result :=
  { expr := mkConst (if holds then ``True else ``False), proof? := proof }

/-- Only the comparisons on the sizes, and those that are connected with it through their coordinates, are tried. -/
def decided (e : Expr) : Run Simp.Result := do
  let scope ← read
  if let some h := scope.assumed.find? e then return truth true (mkApp2 (mkConst ``eq_true) e h)
  if let some h := scope.assumed.find? (mkNot e) then return truth false (mkApp2 (mkConst ``eq_false) e h)
  remembered false (mkAnnotation `comparison e) do
    let spread (bits : Nat) := scope.comparisons.foldl (fun all (_, own) => if all &&& own = 0 then all else all ||| own) bits
    let bits := spread (spread (spread (bitsOf scope.coordinates e)))
    let related := scope.comparisons.filterMap fun (c, own) => if own = 0 || bits &&& own != 0 then some c else none
    if (← get).undecided.contains (e, related) then throwThe Expr e
    let facts := related.map scope.assumed.find!
    if let some h ← refute facts e then return truth false (mkApp2 (mkConst ``eq_false) e h)
    if let some h ← refute facts (mkNot e) then
      return truth true (mkApp2 (mkConst ``eq_true) e (mkApp2 (mkConst ``Classical.byContradiction) e h))
    modify fun memory => { memory with undecided := memory.undecided.insert (e, related) }
    throwThe Expr e

def rewritten (e : Expr) (rules : List Name) : MetaM (Option Simp.Result) := rules.findSomeM? fun name => do
  let rule ← mkConstWithFreshMVarLevels name
  let (holes, kinds, equation) ← forallMetaTelescope (← inferType rule)
  unless ← withReducibleAndInstances (isDefEq equation.appFn!.appArg! e) do return none
  for hole in holes, kind in kinds do
    if kind.isInstImplicit && !(← hole.mvarId!.isAssigned) then hole.mvarId!.assign (← synthInstance (← inferType hole))
  return some { expr := ← instantiateMVars equation.appArg!, proof? := ← instantiateMVars (mkAppN rule holes) }

def normalised (e : Expr) (normalise : Expr → MetaM (Option (Expr × Expr))) : Run Simp.Result :=
  remembered false (mkAnnotation `linear e) do
    let some (expr, proof) ← normalise e | return { expr := e }
    return { expr, proof? := proof }

/-- A lemma takes time to check, so only these calls and the splits into cases become one. -/
def isOurs (e : Expr) : Bool := [`Code, `Local, `Witness].contains (e.getAppFn.constName?.getD .anonymous).getRoot

def isInt (type : Expr) : Bool := type.isConstOf ``Int

def cannot (e : Expr) : MetaM α := throwError "by_running cannot evaluate {e}"

/-- A closed number, as a numeral. -/
def numeral (e : Expr) : MetaM Simp.Result := do
  let value ← whnfD e
  let some n := (← whnfD value.appArg!).rawNatLit? | cannot e
  return { expr := toExpr (if value.isAppOf ``Int.ofNat then Int.ofNat n else .negSucc n) }

mutual
/-- The value of an expression. That of a proposition is `True` or `False`. -/
partial def value (e : Expr) : Run Simp.Result := do
  match e with
  | .mdata _ inner => value inner
  | .letE name type given body _ => value (.app (.lam name type body .default) given)
  | .proj name index inner =>
    let whole ← value inner
    let some part ← projectCore? whole.expr index | cannot e
    let field := Expr.lam `x (← inferType inner) (.proj name index (.bvar 0)) .default
    return { expr := part, proof? := ← whole.proof?.mapM (mkCongrArg field ·) }
  | .forallE _ p q _ => onward { expr := mkOr (mkNot p) q, proof? := mkApp2 (mkConst ``imp_eq) p q }
  | .app .. | .const .. =>
    let by_ (rule : Name) (p q : Expr) (proofs : Array Simp.Result) (holds : Bool) : Run Simp.Result := do
      return truth holds (mkAppN (mkApp2 (mkConst rule) p q) (← proofs.mapM (·.getProof)))
    match e.getAppFn.constName?.getD .anonymous, e.getAppArgs with
    | ``OfNat.ofNat, _ | ``True, _ | ``False, _ => return { expr := e }
    | ``And, #[p, q] =>
      let left ← value p
      if left.expr.isFalse then return ← by_ ``and_left p q #[left] false
      let right ← value q
      if right.expr.isFalse then by_ ``and_right p q #[right] false else by_ ``and_both p q #[left, right] true
    | ``Or, #[p, q] =>
      let left ← value p
      if left.expr.isTrue then return ← by_ ``or_left p q #[left] true
      let right ← value q
      if right.expr.isTrue then by_ ``or_right p q #[right] true else by_ ``or_both p q #[left, right] false
    | ``Not, #[p] =>
      let inner ← value p
      return truth inner.expr.isFalse (mkApp2 (mkConst (if inner.expr.isTrue then ``not_yes else ``not_no)) p (← inner.getProof))
    | ``ite, #[type, c, decidable, yes, no] =>
      let test ← value c
      let (rule, expr) := if test.expr.isTrue then (``ite_cond_eq_true, yes) else (``ite_cond_eq_false, no)
      onward { expr, proof? := mkApp6 (mkConst rule e.getAppFn.constLevels!) type c decidable yes no (← test.getProof) }
    | ``Decidable.decide, #[p, decidable] => byRule (mkApp2 (mkConst ``decide_eq) p decidable)
    | ``Iff, #[p, q] => byRule (mkApp2 (mkConst ``iff_eq) p q)
    | ``pick, _ => value (← unfoldDefinition e)
    | _, _ =>
      if e.int?.isSome then return { expr := e }
      let call ← arguments e
      call.mkEqTrans (← applied call.expr)
  | _ => return { expr := e }

partial def onward (step : Simp.Result) : Run Simp.Result := do step.mkEqTrans (← value step.expr)

partial def byRule (proof : Expr) : Run Simp.Result := do
  onward { expr := (← inferType proof).appArg!, proof? := proof }

/-- The same call, with a value for each explicit argument. -/
partial def arguments (e : Expr) : Run Simp.Result := do
  let (function, given) := (e.getAppFn, e.getAppArgs)
  let kinds := (← if function.isConst then getFunInfo function else pure {}).paramInfo
  let mut call : Simp.Result := { expr := function }
  for argument in given, index in [:given.size] do
    let isData := !argument.isLambda && (kinds[index]?.all fun kind => kind.isExplicit && !kind.isProp && !kind.hasFwdDeps)
    call ← Simp.mkCongr call (← if isData then value argument else pure { expr := argument })
  return call

/-- The value of a call whose arguments are values. -/
partial def applied (e : Expr) : Run Simp.Result := do
  let .const name _ := e.getAppFn | if e.isHeadBetaTarget then value e.headBeta else cannot e
  match name, e.getAppArgs with
  | ``Bind.bind, #[_, _, _, type, first, rest] | ``Option.bind, #[_, type, first, rest] =>
    if first.isAppOf ``Option.some then value (rest.beta #[first.appArg!])
    else return { expr := mkApp (mkConst ``Option.none [0]) type }
  | ``Pure.pure, #[_, _, type, given] => return { expr := mkApp2 (mkConst ``Option.some [0]) type given }
  | ``Int.ofNat, _ | ``Int.negSucc, _ | ``Nat.cast, _ => numeral e
  | ``far, _ | ``Int.fmod, _ | ``Int.fdiv, _ => return { expr := e }
  | ``Py.item, _ | ``Py.setItem, _ | ``Py.range, _ | ``Py.rangeBy, _ | ``HAppend.hAppend, _ =>
    remembered false e do
      let result ← whnfD e
      if ← isConstructorApp result then value result else cannot e
  | ``HAdd.hAdd, given | ``HSub.hSub, given | ``HMul.hMul, given | ``Neg.neg, given
  | ``HDiv.hDiv, given | ``HMod.hMod, given =>
    if !isInt given[0]! then return { expr := ← whnfD e }
    if !e.hasFVar then return ← numeral e
    if name == ``HMod.hMod then
      if given[5]!.int? == some 2 then return ← byRule (mkApp (mkConst ``parity) given[4]!)
      if given[5]!.hasFVar then return ← remembered false e (byRule (mkApp2 (mkConst ``near) given[4]! given[5]!))
    normalised e Simp.Arith.Int.simpExpr?
  | ``Dvd.dvd, _ => decided e
  | _, given =>
    if (name == ``LE.le || name == ``Eq) && isInt given[0]! then
      let normal ← normalised e (if name == ``Eq then Simp.Arith.Int.simpEq? else (Simp.Arith.Int.simpLe? · false))
      return ← if normal.expr.isTrue || normal.expr.isFalse then pure normal else normal.mkEqTrans (← decided normal.expr)
    if (← getEnv).isConstructor name || e.getAppNumArgs < (← getFunInfo e.getAppFn).getArity then return { expr := e }
    if let some step ← rewritten e (rules name) then return ← onward step
    if name == ``Eq then
      if given[1]! == given[2]! then return truth true (← mkEqTrue (← mkEqRefl given[1]!))
      return truth false (← mkAppM ``eq_false_of_decide #[← mkExpectedTypeHint (← mkEqRefl (toExpr false)) (← mkEq (← mkDecide e) (toExpr false))])
    let reduced ← whnfCore e
    if reduced != e then return ← value reduced
    if let some matcher ← getMatcherInfo? name then
      let place := matcher.getFirstDiscrPos
      let matched ← value given[place]!
      if matched.expr == given[place]! then cannot e
      let around := Expr.lam `x (← inferType given[place]!) (mkAppN e.getAppFn (given.set! place (.bvar 0))) .default
      return ← onward { expr := around.beta #[matched.expr], proof? := ← matched.proof?.mapM (mkCongrArg around ·) }
    if let some field ← getProjectionFnInfo? name then
      if field.fromClass then return ← value (← (← unfoldProjInst? e).getDM (cannot e))
      return ← value (← whnfCore (← unfoldDefinition e))
    let body := do value (← (← unfoldDefinition? e).getDM (cannot e))
    if isOurs e then remembered false e body else body
end

def assuming (claim : Expr) (change : Scope → Scope) (prove : Run Expr) : Run Expr :=
  withLocalDeclD `h claim fun h => do
    let proof ← withReader (fun scope => change { scope with assumed := scope.assumed.insert claim h }) prove
    mkLambdaFVars #[h] proof

/-- Takes cases until the attempt meets no undecided comparison. -/
partial def byCases (goal : Expr) (attempt : Run Expr) : Run Expr := do
  let asLemma (proving : Run Expr) : Run Expr := do
    (← remembered true goal do return { expr := goal, proof? := ← proving }).getProof
  let case (claim : Expr) := assuming claim
    (fun scope => { scope with comparisons := (claim, bitsOf scope.coordinates claim) :: scope.comparisons })
    (byCases goal attempt)
  let split (comparison : Expr) : Run Expr := do
    let yes ← case comparison
    if !yes.bindingBody!.hasLooseBVars then return yes.bindingBody!
    let no ← case (mkNot comparison)
    if !no.bindingBody!.hasLooseBVars then return no.bindingBody!
    return mkApp4 (mkConst ``Classical.byCases) comparison goal yes no
  if isOurs goal then asLemma (tryCatchThe Expr attempt split) else tryCatchThe Expr attempt (asLemma ∘ split)

/-- A proof that this case cannot occur, by the premises that were postponed. -/
def impossible : Run Expr := byCases (mkConst ``False) do
  let scope ← read
  for premise in scope.postponed do
    let result ← value premise
    if result.expr.isFalse then return ← mkEqMP (← result.getProof) (scope.assumed.find! premise)
  if let some h ← refute (scope.comparisons.map (scope.assumed.find! ·.1)) (mkConst ``True) then
    return h.beta #[mkConst ``True.intro]
  (throwError "by_running finds the goal false where {scope.comparisons.map (·.1)}" : MetaM _)

/-- The parts of a conjunction are proved apart, so that their cases do not multiply. -/
partial def prove (goal : Expr) : Run Expr := byCases goal do
  let via (step : Simp.Result) : Run Expr := do
    let proof ← prove step.expr.headBeta
    step.proof?.elim (pure proof) (mkEqMPR · proof)
  if let .forallE _ premise conclusion _ := goal then
    let result ← value premise
    if result.expr.isTrue then return .lam `h premise (← prove conclusion) .default
    let absurdity := mkApp4 (mkConst ``Eq.mp [0]) premise result.expr (← result.getProof) (.bvar 0)
    return .lam `h premise (mkApp2 (mkConst ``False.elim [0]) conclusion absurdity) .default
  match goal.getAppFn.constName?.getD .anonymous, goal.getAppArgs with
  | ``False, _ => impossible
  | ``And, #[p, q] => return mkApp4 (mkConst ``And.intro) p q (← prove p) (← prove q)
  | ``Given, #[p, q] => assuming p (fun scope => { scope with postponed := p :: scope.postponed }) (prove q)
  | ``Gives, _ =>
    let call ← arguments goal
    via (← call.mkEqTrans (← (← rewritten call.expr (rules ``Gives)).getDM (cannot goal)))
  | name, _ =>
    if name == ``All || isOurs goal then
      let call ← arguments goal
      if call.expr != goal then via call else via { expr := ← whnfCore (← unfoldDefinition goal) }
    else
      let result ← value goal
      if result.expr.isTrue then mkOfEqTrue (← result.getProof) else mkFalseElim goal (← impossible)

elab "by_running" : tactic => Elab.Tactic.liftMetaFinishingTactic fun goal => do
  let unknowns ← (← getLCtx).getFVars.filterM fun x => return isInt (← instantiateMVars (← inferType x))
  let coordinates ← unknowns.filterM fun x => return (← x.fvarId!.getUserName).hasMacroScopes
  let .ok proof ← (prove (← instantiateMVars (← goal.getType)).cleanupAnnotations).run.run { unknowns, coordinates } |>.run' {}
    | throwError "by_running is stuck"
  goal.assign proof

end Cases
