import Lean
import Certificate.Rules

/-!
# How far an expression can be evaluated without knowing anything about the integers in it

That much is the same in every case, so it is done once for each expression.
-/
namespace Cases
open Lean Meta

inductive Next
  | done
  /-- The expression is a comparison, `sum ≤ 0`. -/
  | compare
  /-- The expression is `around part`, and the part's value is needed. -/
  | inside (around part : Expr)

/-- What an expression becomes, the proof unless that is `rfl`, and what is needed next. -/
structure Plan where
  expr : Expr
  proof? : Option Expr := none
  next : Next := .done
  /-- Of a single step, that `expr` needs no further one. -/
  final : Bool := false
  /-- That of `expr`, which `planned` fills in. -/
  type : Expr := default

/-- For each head, the equations that are tried on it once its operands are values. -/
def rules : List (Name × List Name) := [
  (``ForIn.forIn, [``for_eq, ``Py.forIn_forever]), (``Membership.mem, [``mem_eq]), (``Gives, [``gives_some, ``gives_none]),
  (``Eq, [``pair_eq, ``hop_eq, ``List.cons.injEq]), (``LT.lt, [``lt_eq, ``below_cons, ``below_nil]),
  (``BEq.beq, [``beq_eq]), (``Py.mod, [``py_mod]), (``Py.div, [``py_div]), (``Iff, [``iff_eq]),
  (``Min.min, [``Int.min_def]), (``Max.max, [``Int.max_def]), (``HAnd.hAnd, [``low_bit]),
  (``HShiftLeft.hShiftLeft, [``shift_left]), (``HShiftRight.hShiftRight, [``Int.shiftRight_eq_div_pow])]

/-- The places of the arguments that these need as values, where that is not all of them. -/
def lazy : List (Name × List Nat) := [
  (``And, [0]), (``Or, [0]), (``Given, [0]), (``branch, [1]), (``ite, []), (``Decidable.decide, []), (``Iff, []),
  (``pick, []), (``OfNat.ofNat, [])]

def head (e : Expr) : Name := e.getAppFn.constName?.getD .anonymous

def cannot (e : Expr) : MetaM α := throwError "by_running cannot evaluate {e}"

def becomes (expr : Expr) : MetaM Plan := pure { expr }

def stays (expr : Expr) : MetaM Plan := pure { expr, final := true }

def byRule (rule : Name) (arguments : Array Expr) : MetaM Plan := do
  let proof := mkAppN (mkConst rule) arguments
  return { expr := (← inferType proof).appArg!, proof? := proof }

def rewritten (e : Expr) (name : Name) : MetaM (Option Plan) := do
  let rule ← mkConstWithFreshMVarLevels name
  let (holes, _, equation) ← forallMetaTelescope (← inferType rule)
  unless ← withReducibleAndInstances (isDefEq equation.appFn!.appArg! e) do return none
  holes.forM fun hole => do unless ← hole.mvarId!.isAssigned do hole.mvarId!.assign (← synthInstance (← inferType hole))
  return some { expr := ← instantiateMVars equation.appArg!, proof? := ← instantiateMVars (mkAppN rule holes) }

/-- A closed number, as a numeral. -/
def numeral (e : Expr) : MetaM Plan := do
  let value ← whnfD e
  let some n := (← whnfD value.appArg!).rawNatLit? | cannot e
  stays (toExpr (if value.isAppOf ``Int.ofNat then Int.ofNat n else .negSucc n))

def onNumerals (e : Expr) : Bool := e.appArg!.int?.isSome && (e.isAppOf ``Neg.neg || e.appFn!.appArg!.int?.isSome)

def arithmetic (e : Expr) (given : Array Expr) : MetaM Plan :=
  if !given[0]!.isConstOf ``Int then whnfD e >>= stays
  else if onNumerals e then numeral e
  else if e.isAppOf ``HMod.hMod then
    if given[5]!.int? == some 2 then byRule ``parity #[given[4]!]
    else byRule (if given[5]!.int?.isNone then ``near else ``Int.emod_def) #[given[4]!, given[5]!]
  else if e.isAppOf ``HDiv.hDiv && given[5]!.int? == some 1 then byRule ``Int.ediv_one #[given[4]!]
  else if e.isAppOf ``HDiv.hDiv && given[5]!.int?.isNone then byRule ``few #[given[4]!, given[5]!]
  else do
    let some (expr, proof) ← Simp.Arith.Int.simpExpr? e | stays e
    return { expr, proof? := proof, final := true }

def comparison (e : Expr) : MetaM Plan := do
  let some (expr, proof) ← Simp.Arith.Int.simpLe? e false | cannot e
  return { expr, proof? := proof, final := true, next := if expr.isConst then .done else .compare }

/-- Of values that no rule takes apart. -/
def equality (e a b : Expr) : MetaM Plan := do
  if a == b then return { expr := mkConst ``True, proof? := ← mkEqTrue (← mkEqRefl a) }
  let differ ← mkExpectedTypeHint (← mkEqRefl (toExpr false)) (← mkEq (← mkDecide e) (toExpr false))
  return { expr := mkConst ``False, proof? := ← mkAppM ``eq_false_of_decide #[differ] }

def unfolded (e : Expr) : MetaM Plan := do
  if e.isConst && (← isIrreducible (head e)) then stays e else
  let reduced ← whnfCore e
  if reduced != e then becomes reduced else
  match ← getProjectionFnInfo? (head e) with
  | some { fromClass := true, .. } => becomes (← (← unfoldProjInst? e).getDM (cannot e))
  | some _ => becomes (← whnfCore (← unfoldDefinition e))
  | none => becomes (← (← unfoldDefinition? e).getDM (cannot e))

def call (e : Expr) (given : Array Expr) : MetaM Plan := do
  if (← getEnv).isConstructor (head e) || given.size < (← getFunInfo e.getAppFn).getArity then stays e else
  match ← ((rules.lookup (head e)).getD []).findSomeM? (rewritten e) with
  | some step => pure step
  | none => if e.isEq then equality e given[1]! given[2]! else unfolded e

/-- One step of a call whose operands are values, by its head. -/
def steps : Std.HashMap Name (Expr → Array Expr → MetaM Plan) :=
  let each (names : List Name) (step : Expr → Array Expr → MetaM Plan) := names.map (·, step)
  let connective (yes no : Name) (_ : Expr) (given : Array Expr) :=
    byRule (if given[0]!.isTrue then yes else no) (given.extract 1)
  .ofList <| [
    (``And, connective ``true_and ``false_and), (``Or, connective ``true_or ``false_or),
    (``Not, connective ``not_true_eq_false ``not_false_eq_true),
    (``Given, fun _ given => mkArrow given[0]! given[1]! >>= becomes),
    (``branch, fun _ given => byRule (if given[1]!.isTrue then ``branch_yes else ``branch_no) (given.eraseIdx! 1)),
    (``ite, fun _ => byRule ``ite_eq), (``Decidable.decide, fun _ => byRule ``decide_eq),
    (``Pure.pure, fun _ given => stays (mkAppN (mkConst ``Option.some [0]) (given.extract 2))),
    (``Int.toNat, fun e given => if given[0]!.int?.isSome then whnfD e >>= stays else byRule ``count_down given),
    (``LE.le, fun e given => if given[0]!.isConstOf ``Int then comparison e else call e given),
    (``Eq, fun e given => if given[0]!.isConstOf ``Int then byRule ``same_eq (given.extract 1) else call e given)]
  ++ each [``Bind.bind, ``Option.bind] (fun e given =>
    let first := e.appFn!.appArg!
    if first.isAppOf ``Option.some then becomes (e.appArg!.beta #[first.appArg!])
    else stays (mkApp (mkConst ``Option.none [0]) given[given.size - 3]!))
  ++ each [``OfNat.ofNat, ``True, ``False, ``far, ``turns, ``Int.fmod, ``Int.fdiv] (fun e _ => stays e)
  ++ each [``Int.ofNat, ``Int.negSucc, ``Nat.cast] (fun e _ => numeral e)
  ++ each [``HAdd.hAdd, ``HSub.hSub, ``HMul.hMul, ``Neg.neg, ``HDiv.hDiv, ``HMod.hMod, ``HPow.hPow] arithmetic
  ++ each [``HAnd.hAnd, ``HOr.hOr, ``HXor.hXor] (fun e given => if onNumerals e then arithmetic e given else call e given)
  ++ each [``Py.item, ``Py.setItem, ``Py.range, ``Py.rangeBy, ``HAppend.hAppend] fun e _ => do
    let result ← whnfD e
    if ← isConstructorApp result then becomes result
    else if e.isAppOf ``Py.item || e.isAppOf ``Py.setItem then unfolded e else cannot e

def step (e : Expr) : MetaM Plan :=
  match e with
  | .mdata _ inner => becomes inner
  | .letE name type given body _ => becomes (.app (.lam name type body .default) given)
  | .proj _ index whole => do becomes (← (← projectCore? whole index).getDM (cannot e))
  | .forallE _ p q _ => byRule ``imp_eq #[p, q]
  | .app .. | .const .. =>
    if e.getAppFn.isConst then steps.getD (head e) call e e.getAppArgs
    else if e.isHeadBetaTarget then becomes e.headBeta else cannot e
  | _ => stays e

/-- The parts that have to be values before a step, each with the expression that has a hole in its place. -/
def operands (e : Expr) : MetaM (List (Expr × (Unit → Expr))) := do
  if let .proj name index whole := e then return [(whole, fun _ => .proj name index (.bvar 0))]
  let (function, given) := (e.getAppFn, e.getAppArgs)
  let kinds := (← if function.isConst then getFunInfo function else pure {}).paramInfo
  let matched := ((getMatcherInfoCore? (← getEnv) (head e)).map (·.getDiscrRange.toList)).getD []
  let places := (lazy.lookup (head e)).getD <| matched ++ (List.range given.size).filter fun place =>
    !given[place]!.isLambda && kinds[place]?.all fun kind => kind.isExplicit && !kind.isProp && !kind.hasFwdDeps
  return places.map fun place => (given[place]!, fun _ => mkAppN function (given.set! place (.bvar 0)))

abbrev Plans := IO.Ref (Std.HashMap Expr Plan)

def Plan.after (plan : Plan) (e middle : Expr) (start : Option Expr) : Plan :=
  match start, plan.proof? with
  | some start, some rest =>
    { plan with proof? := mkApp6 (mkConst ``Eq.trans [1]) plan.type e middle plan.expr start rest }
  | _, _ => { plan with proof? := start <|> plan.proof? }

partial def planned (plans : Plans) (e : Expr) : MetaM Plan := do
  if let some plan := (← plans.get)[e]? then pure plan else
  let plan ← onward (← operands e)
  plans.modify (·.insert e plan)
  return plan
where onward : List (Expr × (Unit → Expr)) → MetaM Plan
  | [] => do
    let first ← step e
    if first.final then return { first with type := ← inferType e }
    else return (← planned plans first.expr).after e first.expr first.proof?
  | (part, hole) :: others => do
    let inner ← planned plans part
    if inner.next matches .done && inner.expr == part then onward others else
    let around := Expr.lam `x inner.type (hole ()) .default
    unless inner.next matches .done do return { expr := e, next := .inside around part, type := ← inferType e }
    let next := around.bindingBody!.instantiate1 inner.expr
    let plan ← planned plans next
    return plan.after e next <|
      inner.proof?.map (mkApp6 (mkConst ``congrArg [1, 1]) inner.type plan.type part inner.expr around)

end Cases
