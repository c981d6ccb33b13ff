/-!
# Python's operations

The printed definitions are written with these. An operation that can raise gives an `Option`, and `none` is
the exception. The first half of the file says what the operations mean, and has to be believed. The second
half proves lemmas about them.
-/

namespace Py

/-- Go to the node `next` on the virtual channel `vc`. -/
structure Hop (Address : Type) where
  next : Address
  vc : Int
  deriving DecidableEq, Repr, Inhabited

def raise {α : Type} : Option α := none

/-! ## Numbers -/

/-- `a // b` -/
def div (a b : Int) : Option Int := if b = 0 then none else some (a.fdiv b)

/-- `a % b` -/
def mod (a b : Int) : Option Int := if b = 0 then none else some (a.fmod b)

def shiftLeft (a n : Int) : Option Int := if n < 0 then none else some (a <<< n.toNat)

def shiftRight (a n : Int) : Option Int := if n < 0 then none else some (a >>> n.toNat)

def abs (a : Int) : Int := if a < 0 then -a else a

def isqrt (a : Int) : Option Int := if a < 0 then none else some (a.toNat.sqrt : Nat)

def bitLength (a : Int) : Int := if a = 0 then 0 else (a.natAbs.log2 + 1 : Nat)

def bitCount (a : Int) : Int := ((List.range (a.natAbs.log2 + 1)).countP a.natAbs.testBit : Nat)

/-- `a & b`. The negative number `.negSucc n` is `~n`: it has the bits that `n` lacks. -/
def bitAnd : Int → Int → Int
  | .ofNat a, .ofNat b => .ofNat (a &&& b)
  | .ofNat a, .negSucc b => .ofNat (a ^^^ (a &&& b))
  | .negSucc a, .ofNat b => .ofNat (b ^^^ (b &&& a))
  | .negSucc a, .negSucc b => .negSucc (a ||| b)

/-- `a | b` -/
def bitOr (a b : Int) : Int := ~~~bitAnd (~~~a) (~~~b)

/-- `a ^ b` -/
def bitXor : Int → Int → Int
  | .ofNat a, .ofNat b | .negSucc a, .negSucc b => .ofNat (a ^^^ b)
  | .ofNat a, .negSucc b | .negSucc a, .ofNat b => .negSucc (a ^^^ b)

instance : AndOp Int := ⟨bitAnd⟩
instance : OrOp Int := ⟨bitOr⟩
instance : XorOp Int := ⟨bitXor⟩

/-! ## Tuples and lists -/

variable {α β : Type}

def len (xs : List α) : Int := xs.length

/-- The place that an index means. A negative one counts from the end. -/
def place (xs : List α) (i : Int) : Option Nat :=
  if 0 ≤ i ∧ i < xs.length then some i.toNat
  else if i < 0 ∧ 0 ≤ i + xs.length then some (i + xs.length).toNat
  else none

/-- `xs[i]` -/
def item (xs : List α) (i : Int) : Option α := (place xs i).bind (xs[·]?)

/-- The list after `xs[i] = x`. -/
def setItem (xs : List α) (i : Int) (x : α) : Option (List α) := (place xs i).map (xs.set · x)

/-- `xs[start:stop]` -/
def slice (xs : List α) (start stop : Int) : List α :=
  let bound (i : Int) := (if i < 0 then i + xs.length else i).toNat
  (xs.take (bound stop)).drop (bound start)

/-- `xs * n` -/
def repeated (xs : List α) (n : Int) : List α := (List.replicate n.toNat xs).flatten

/-- `a, b = xs` -/
def pair : List α → Option (α × α)
  | [a, b] => some (a, b)
  | _ => none

/-- Unpacks one item more than `rest` does. -/
def oneMore (rest : List α → Option β) : List α → Option (α × β)
  | [] => none
  | x :: xs => (rest xs).map (x, ·)

def index [DecidableEq α] (xs : List α) (x : α) : Option Int :=
  if x ∈ xs then some (xs.idxOf x : Nat) else none

def count [DecidableEq α] (xs : List α) (x : α) : Int := (xs.count x : Nat)

def prod (xs : List Int) : Int := xs.foldr (· * ·) 1

def sorted (xs : List Int) : List Int := xs.mergeSort

/-- `min` with a key, of items that are paired with their keys. The first of equals wins. -/
def minBy [LT β] [DecidableLT β] : List (β × α) → Option α
  | [] => none
  | first :: rest => some (rest.foldl (fun best next => if next.1 < best.1 then next else best) first).2

def maxBy [LT β] [DecidableLT β] : List (β × α) → Option α
  | [] => none
  | first :: rest => some (rest.foldl (fun best next => if best.1 < next.1 then next else best) first).2

def enumerate : List α → Int → List (Int × α)
  | [], _ => []
  | x :: xs, start => (start, x) :: enumerate xs (start + 1)

def zipStrict (xs : List α) (ys : List β) : Option (List (α × β)) :=
  if xs.length = ys.length then some (xs.zip ys) else none

/-- numpy's `ravel` of two columns: their entries, row by row. -/
def ravel (rows : List (α × α)) : List α := rows.flatMap fun row => [row.1, row.2]

/-! ## Loops -/

/-- `range(n)` -/
def range (n : Int) : List Int := (List.range n.toNat).map fun (i : Nat) => (i : Int)

/-- `range(start, stop, step)`, for a step that is not 0. -/
def rangeBy (start stop step : Int) : List Int :=
  let count := if 0 < step then (stop - start + step - 1) / step else (start - stop - step - 1) / -step
  (range count).map (start + step * ·)

def checkedRange (start stop step : Int) : Option (List Int) :=
  if step = 0 then none else some (rangeBy start stop step)

/-- Runs `body` until it is done. This is the least solution of its equation, so an endless loop is `none`. -/
def loop {σ : Type} (body : σ → Option (ForInStep σ)) (state : σ) : Option σ := do
  match ← body state with
  | .done last => some last
  | .yield next => loop body next
partial_fixpoint

/-- `for _ in forever` is `while True`. -/
inductive Forever | forever

export Forever (forever)

instance : ForIn Option Forever Unit := ⟨fun _ state body => loop (body ()) state⟩

/-! ## Lemmas: each operation under its precondition -/

@[simp] theorem raise_eq : (raise : Option α) = none := rfl

@[simp] theorem div_of_pos {a b : Int} (h : 0 < b) : div a b = some (a / b) := by
  simp [div, Int.ne_of_gt h, Int.fdiv_eq_ediv_of_nonneg a (Int.le_of_lt h)]

@[simp] theorem mod_of_pos {a b : Int} (h : 0 < b) : mod a b = some (a % b) := by
  simp [mod, Int.ne_of_gt h, Int.fmod_eq_emod_of_nonneg a (Int.le_of_lt h)]

@[simp] theorem shiftLeft_of_nonneg {a n : Int} (h : 0 ≤ n) : shiftLeft a n = some (a <<< n.toNat) := by
  simp [shiftLeft, h]

@[simp] theorem shiftRight_of_nonneg {a n : Int} (h : 0 ≤ n) : shiftRight a n = some (a >>> n.toNat) := by
  simp [shiftRight, h]

theorem shiftLeft_natCast (a n : Nat) : shiftLeft a n = some ((a <<< n : Nat) : Int) := by simp

theorem one_shiftLeft_natCast (n : Nat) : shiftLeft 1 n = some ((2 ^ n : Nat) : Int) := by
  simp [Int.shiftLeft_eq]

theorem shiftRight_natCast (a n : Nat) : shiftRight a n = some ((a >>> n : Nat) : Int) := by simp

theorem abs_eq (a : Int) : abs a = a.natAbs := by unfold abs; omega

@[simp] theorem isqrt_of_nonneg {a : Int} (h : 0 ≤ a) : isqrt a = some (a.toNat.sqrt : Int) := by
  simp [isqrt, h]

@[simp, norm_cast] theorem natCast_and (a b : Nat) : (a : Int) &&& (b : Int) = (a &&& b : Nat) := rfl
@[simp, norm_cast] theorem natCast_or (a b : Nat) : (a : Int) ||| (b : Int) = (a ||| b : Nat) := rfl
@[simp, norm_cast] theorem natCast_xor (a b : Nat) : (a : Int) ^^^ (b : Int) = (a ^^^ b : Nat) := rfl

section Numerals
variable (a n : Nat)
@[simp] theorem natCast_and_ofNat : (a : Int) &&& no_index (OfNat.ofNat n) = (a &&& OfNat.ofNat n : Nat) := rfl
@[simp] theorem natCast_or_ofNat : (a : Int) ||| no_index (OfNat.ofNat n) = (a ||| OfNat.ofNat n : Nat) := rfl
@[simp] theorem natCast_xor_ofNat : (a : Int) ^^^ no_index (OfNat.ofNat n) = (a ^^^ OfNat.ofNat n : Nat) := rfl
@[simp] theorem ofNat_and_natCast : no_index (OfNat.ofNat n) &&& (a : Int) = (OfNat.ofNat n &&& a : Nat) := rfl
@[simp] theorem ofNat_or_natCast : no_index (OfNat.ofNat n) ||| (a : Int) = (OfNat.ofNat n ||| a : Nat) := rfl
@[simp] theorem ofNat_xor_natCast : no_index (OfNat.ofNat n) ^^^ (a : Int) = (OfNat.ofNat n ^^^ a : Nat) := rfl
end Numerals

theorem and_of_nonneg : ∀ {a b : Int}, 0 ≤ a → 0 ≤ b → a &&& b = (a.toNat &&& b.toNat : Nat)
  | .ofNat _, .ofNat _, _, _ => rfl

theorem or_of_nonneg : ∀ {a b : Int}, 0 ≤ a → 0 ≤ b → a ||| b = (a.toNat ||| b.toNat : Nat)
  | .ofNat _, .ofNat _, _, _ => rfl

theorem xor_of_nonneg : ∀ {a b : Int}, 0 ≤ a → 0 ≤ b → a ^^^ b = (a.toNat ^^^ b.toNat : Nat)
  | .ofNat _, .ofNat _, _, _ => rfl

/-- `a & ~b` -/
theorem natCast_and_not (a b : Nat) : (a : Int) &&& ~~~(b : Int) = (a ^^^ (a &&& b) : Nat) := rfl

/-- `a & -a`, the lowest bit of `a`. -/
theorem natCast_and_neg : ∀ a : Nat, (a : Int) &&& -(a : Int) = (a ^^^ (a &&& (a - 1)) : Nat)
  | 0 | _ + 1 => rfl

@[simp] theorem len_eq (xs : List α) : len xs = xs.length := rfl

@[simp] theorem item_natCast (xs : List α) (i : Nat) : item xs i = xs[i]? := by
  by_cases h : i < xs.length <;> simp [item, place, h] <;> omega

theorem item_of_nonneg (xs : List α) {i : Int} (h : 0 ≤ i) : item xs i = xs[i.toNat]? := by
  rw [← item_natCast, Int.toNat_of_nonneg h]

@[simp] theorem item_ofNat (xs : List α) (i : Nat) : item xs (no_index (OfNat.ofNat i)) = xs[i]? :=
  item_natCast xs i

@[simp] theorem setItem_natCast {xs : List α} {i : Nat} (h : i < xs.length) (x : α) :
    setItem xs i x = some (xs.set i x) := by
  simp [setItem, place, h]

theorem setItem_of_nonneg {xs : List α} {i : Int} (h : 0 ≤ i) (below : i < xs.length) (x : α) :
    setItem xs i x = some (xs.set i.toNat x) := by
  simp [setItem, place, h, below]

@[simp] theorem pair_eq (a b : α) : pair [a, b] = some (a, b) := rfl

@[simp] theorem oneMore_cons (rest : List α → Option β) (x : α) (xs : List α) :
    oneMore rest (x :: xs) = (rest xs).map (x, ·) := rfl

theorem range_natCast (n : Nat) : range n = (List.range n).map fun (i : Nat) => (i : Int) := rfl

theorem range_of_nonpos {n : Int} (h : n ≤ 0) : range n = [] := by simp [range, h]

theorem range_succ (n : Nat) : range (n + 1) = range n ++ [(n : Int)] := by
  simp [range, List.range_succ]

@[simp] theorem mem_range {i n : Int} : i ∈ range n ↔ 0 ≤ i ∧ i < n := by
  simp only [range, List.mem_map, List.mem_range]
  exact ⟨by omega, fun _ => ⟨i.toNat, by omega⟩⟩

@[simp] theorem length_range (n : Int) : (range n).length = n.toNat := by simp [range]

theorem rangeBy_one (start stop : Int) : rangeBy start stop 1 = (range (stop - start)).map (start + ·) := by
  simp [rangeBy]

theorem rangeBy_neg_one (start stop : Int) :
    rangeBy start stop (-1) = (range (start - stop)).map (start - ·) := by
  simp [rangeBy, Int.sub_eq_add_neg, Int.add_assoc]

/-! ## Lemmas: loops -/

variable {σ : Type}

/-- A loop whose body neither raises nor leaves is a fold. -/
theorem forIn_eq_foldl {xs : List α} {body : α → σ → Option (ForInStep σ)} (step : σ → α → σ)
    (h : ∀ x ∈ xs, ∀ state, body x state = some (.yield (step state x))) (start : σ) :
    forIn xs start body = some (xs.foldl step start) := by
  induction xs generalizing start with
  | nil => rfl
  | cons x xs ih => simp [h x, ih fun y hy => h y (List.mem_cons_of_mem x hy)]

/-- A loop over `range(n)` whose state before round `i` is `state i`. -/
theorem forIn_range {body : Int → σ → Option (ForInStep σ)} {start : σ} (state : Nat → σ) (n : Nat)
    (first : start = state 0) (h : ∀ i < n, body (i : Nat) (state i) = some (.yield (state (i + 1)))) :
    forIn (range n) start body = some (state n) := by
  suffices ∀ count i, i + count = n →
      forIn (List.range' i count) (state i) (fun (i : Nat) => body i) = some (state n) by
    simpa [range, first, List.range_eq_range'] using this n 0 (by omega)
  intro count
  induction count with
  | zero => simp +contextual
  | succ count ih => intro i _; simp [List.range'_succ, h i (by omega), ih (i + 1) (by omega)]

/-- A loop over `range(n)` that keeps an invariant until it ends or leaves, and then has reached its goal. -/
theorem forIn_range_invariant {body : Int → σ → Option (ForInStep σ)} {start : σ} (n : Nat)
    (invariant : Nat → σ → Prop) (goal : σ → Prop) (first : invariant 0 start)
    (round : ∀ i < n, ∀ state, invariant i state →
      (∃ next, body (i : Nat) state = some (.yield next) ∧ invariant (i + 1) next) ∨
      (∃ last, body (i : Nat) state = some (.done last) ∧ goal last))
    (last : ∀ state, invariant n state → goal state) :
    ∃ result, forIn (range n) start body = some result ∧ goal result := by
  suffices ∀ count i state, i + count = n → invariant i state →
      ∃ result, forIn (List.range' i count) state (fun (i : Nat) => body i) = some result ∧ goal result by
    simpa [range, List.range_eq_range'] using this n 0 start (by omega) first
  intro count
  induction count with
  | zero => intro i state hi holds; exact ⟨state, rfl, last state (by simpa [← hi] using holds)⟩
  | succ count ih =>
    intro i state _ holds
    rcases round i (by omega) state holds with ⟨next, eq, holds⟩ | ⟨result, eq, reached⟩
    · simpa [List.range'_succ, eq] using ih (i + 1) next (by omega) holds
    · simpa [List.range'_succ, eq] using reached

/-- One round of a `while` loop. -/
theorem forIn_forever (body : Unit → σ → Option (ForInStep σ)) (state : σ) :
    forIn forever state body = (body () state).bind fun
      | .done last => some last
      | .yield next => forIn forever next body := by
  show loop (body ()) state = _
  rw [loop]
  rfl

theorem mapM_eq_map {xs : List α} {f : α → Option β} (g : α → β) (h : ∀ x ∈ xs, f x = some (g x)) :
    xs.mapM f = some (xs.map g) := by
  induction xs with
  | nil => rfl
  | cons x xs ih => simp [h x, ih fun y hy => h y (List.mem_cons_of_mem x hy)]

end Py
