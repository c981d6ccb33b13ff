import Kms.ClassPath
import Kms.Columns

/-! The tour keeps to a timetable. It has a turn for each field of each class along the Hamiltonian path, one for
each hop between classes, and one for each free bit. Every hop uses up a turn, and there are no more turns than
the diameter. -/
namespace Kms.Cube
variable (c : Cube) (src dst : Nat)

/-- A node's class, relative to that of the source. -/
def relative (node : Nat) : Nat := (node ^^^ src) % 2 ^ c.t

/-- Where the Hamiltonian path ends. -/
def stop : Nat := c.relative src dst ^^^ 1 ^^^ count (c.relative src dst) c.t % 2

/-- The packet came by bit 0 or by a free bit. -/
def CameBack (node prev : Nat) : Prop :=
  node ^^^ prev = 1 ∨ 2 ^ c.t ≤ node ^^^ prev ∧ node ^^^ prev < 2 ^ c.k

/-- The routing takes the classes to be done. -/
def Toured (node prev : Nat) : Prop :=
  c.t = 0 ∨ c.relative src node = c.relative src dst ∧ (c.relative src dst = c.stop src dst ∨ c.CameBack node prev)

open Classical in
/-- `tour` on natural numbers. -/
noncomputable def tour (node prev : Nat) : Nat :=
  if c.mendable node (node ^^^ dst) ≠ 0 then node ^^^ 2 ^ lowest (c.mendable node (node ^^^ dst))
  else if c.Toured src dst node prev then node ^^^ 2 ^ lowest (node ^^^ dst)
  else if c.relative src node = c.stop src dst then node ^^^ 1
  else node ^^^ pathFlip (c.relative src node) (c.t - 1) 0 (c.stop src dst) (2 ^ c.t - 1)

/-- `place` numbers the classes in the order of the tour. -/
structure TourOrder (place : Nat → Nat) : Prop extends c.Order place where
  first : place (src % 2 ^ c.t) = 0
  last : ∀ node, c.t = 0 ∨ c.relative src node = c.stop src dst → place (node % 2 ^ c.t) + 1 = 2 ^ c.t
  next : ∀ node, 0 < c.t → c.relative src node ≠ c.stop src dst → ∃ i < c.t,
    pathFlip (c.relative src node) (c.t - 1) 0 (c.stop src dst) (2 ^ c.t - 1) = 2 ^ i ∧
    place ((node ^^^ 2 ^ i) % 2 ^ c.t) = place (node % 2 ^ c.t) + 1

/-- The packet has used up no more than `clock` turns. -/
inductive OnTour (place : Nat → Nat) (node prev clock : Nat) : Prop
  | visiting (f : Nat) (field : f ≤ c.m) (early : clock ≤ c.turn (place (node % 2 ^ c.t)) f)
      (mended : c.Mended place (node ^^^ dst) (place (node % 2 ^ c.t)) f)
      (honest : c.Toured src dst node prev → c.t = 0 ∨ c.relative src node = c.stop src dst)
  | finishing (toured : c.Toured src dst node prev)
      (free : ∀ i, (node ^^^ dst).testBit i → c.t ≤ i ∧ i < c.k ∧ clock ≤ c.turns + (i - c.t))

variable {c src dst} {place : Nat → Nat} {node prev clock i : Nat}

theorem stop_cases : c.stop src dst = c.relative src dst ∧ count (c.relative src dst) c.t % 2 = 1 ∨
    c.stop src dst = c.relative src dst ^^^ 1 ∧ count (c.relative src dst) c.t % 2 = 0 := by
  rcases Nat.mod_two_eq_zero_or_one (count (c.relative src dst) c.t) with h | h <;> simp [stop, h, Nat.xor_assoc]

theorem stop_ends (positive : 0 < c.t) : Ends c.t (c.t - 1) 0 (c.stop src dst) (2 ^ c.t - 1) := by
  rcases stop_cases (c := c) (src := src) (dst := dst) with ⟨eq, odd⟩ | ⟨eq, even⟩ <;> rw [eq]
  · exact .whole positive (c.class_lt _) odd
  · exact .whole positive (flip_lt (c.class_lt _) positive) (by rw [parity_flip _ positive, even])

theorem relative_flip :
    c.relative src (node ^^^ 2 ^ i) = if i < c.t then c.relative src node ^^^ 2 ^ i else c.relative src node := by
  rw [relative, xor_right_comm, flip_mod, relative]

theorem exists_tourOrder (c : Cube) (src dst : Nat) : ∃ place, c.TourOrder src dst place := by
  by_cases zero : c.t = 0
  · exact ⟨fun _ => 0, ⟨by simp [zero], by simp [zero]⟩, rfl, by simp [zero], by simp [zero]⟩
  obtain ⟨place, path⟩ := pathFlip_hamiltonian (stop_ends (c := c) (src := src) (dst := dst) (by omega))
  rw [show c.t - 1 + 1 = c.t by omega] at path
  have inside (a) : InCube 0 (2 ^ c.t - 1) (c.relative src a) := inCube_all.2 (c.class_lt _)
  have of_class (a) : c.relative src (a % 2 ^ c.t) = c.relative src a := by simp [relative, Nat.xor_mod_two_pow]
  refine ⟨fun a => place (c.relative src a), ⟨fun a _ => path.place_lt _ (inside a), fun a ha b hb eq => ?_⟩,
    ?_, fun node h => ?_, fun node _ ne => ?_⟩
  · have := congrArg (· ^^^ src % 2 ^ c.t) (path.distinct _ _ (inside a) (inside b) eq)
    simpa [relative, Nat.xor_mod_two_pow, Nat.xor_assoc, Nat.mod_eq_of_lt ha, Nat.mod_eq_of_lt hb] using this
  · rw [of_class]; simpa [relative] using path.first
  · rw [of_class, h.resolve_left zero, path.last]
  · obtain ⟨i, set, flip, next⟩ := path.next _ (inside node) ne
    have low : i < c.t := by simpa using set
    exact ⟨i, low, flip, by rw [of_class, of_class, relative_flip, if_pos low, next]⟩

theorem cameBack_flip : c.CameBack (node ^^^ 2 ^ i) node ↔ i = 0 ∨ c.t ≤ i ∧ i < c.k := by
  simp [CameBack, flip_xor_self, Nat.pow_lt_pow_iff_right, Nat.pow_le_pow_iff_right]

theorem Toured.class_right (toured : c.Toured src dst node prev) (set : (node ^^^ dst).testBit i) : c.t ≤ i := by
  rcases toured with zero | ⟨same, -⟩
  · omega
  have := congrArg (·.testBit i) same
  simp only [relative, Nat.testBit_mod_two_pow, Nat.testBit_xor] at this set
  grind

theorem OnTour.start (order : c.TourOrder src dst place) : c.OnTour src dst place src src 0 := by
  refine .visiting 0 (Nat.zero_le _) (Nat.zero_le _) (by rw [order.first]; exact mended_at_first) ?_
  have := Nat.two_pow_pos c.t
  have : ¬ c.CameBack src src := by simp [CameBack]
  grind [Toured]

variable (c src dst place) in
/-- The next hop is a link, takes a turn that is left, and keeps the packet on its tour. -/
def TourGoesOn (node prev clock : Nat) : Prop :=
  ∃ i now, c.tour src dst node prev = node ^^^ 2 ^ i ∧ c.CanFlip node i ∧ clock ≤ now ∧
    now < c.turns + (c.k - c.t) ∧ c.OnTour src dst place (node ^^^ 2 ^ i) node (now + 1)

theorem tour_mends_free_bit (going : node ≠ dst) (toured : c.Toured src dst node prev)
    (free : ∀ i, (node ^^^ dst).testBit i → c.t ≤ i ∧ i < c.k ∧ clock ≤ c.turns + (i - c.t)) :
    c.TourGoesOn src dst place node prev clock := by
  have set := lowest_set (xor_ne_zero going)
  obtain ⟨high, low, early⟩ := free _ set
  have none := mendable_eq_zero (c := c) (node := node) (lt_of_bits fun i set => (free i set).2.1)
  refine ⟨_, _, by simp [tour, none, toured], .inl low, early, by omega, .finishing ?_ fun j set' => ?_⟩
  · refine toured.imp_right fun ⟨same, _⟩ => ⟨?_, .inr (cameBack_flip.2 (.inr ⟨high, low⟩))⟩
    rw [relative_flip, if_neg (by omega), same]
  · rw [xor_right_comm, testBit_flip] at set'
    have := free j
    have := lowest_le (w := node ^^^ dst) (i := j)
    generalize node ^^^ dst = wrong at *
    grind

theorem tour_mends_column (order : c.TourOrder src dst place) {f : Nat}
    (early : clock ≤ c.turn (place (node % 2 ^ c.t)) f)
    (mended : c.Mended place (node ^^^ dst) (place (node % 2 ^ c.t)) f)
    (some : c.mendable node (node ^^^ dst) ≠ 0) : c.TourGoesOn src dst place node prev clock := by
  generalize lowest_eq : lowest (c.mendable node (node ^^^ dst)) = i
  obtain ⟨high, link, due, field, mended⟩ := mended.mend order.toOrder some lowest_eq
  have := c.t_le
  have same : (node ^^^ 2 ^ i) % 2 ^ c.t = node % 2 ^ c.t := by rw [flip_mod, if_neg (by omega)]
  have := turn_lt (order.place_lt _ (c.class_lt node)) (Nat.le_of_lt field) (.inr field)
  refine ⟨i, _, by simp [tour, some, lowest_eq], link, Nat.le_trans early (turn_le due), by omega,
    .visiting _ field (by rw [same, turn_succ]; omega) (by rwa [same, xor_right_comm]) ?_⟩
  rw [Toured, cameBack_flip]
  omega

theorem tour_follows_path (order : c.TourOrder src dst place)
    (early : clock ≤ c.turn (place (node % 2 ^ c.t)) c.m)
    (mended : c.Mended place (node ^^^ dst) (place (node % 2 ^ c.t) + 1) 0)
    (none : c.mendable node (node ^^^ dst) = 0) (touring : ¬ c.Toured src dst node prev)
    (ne : c.relative src node ≠ c.stop src dst) : c.TourGoesOn src dst place node prev clock := by
  have positive : 0 < c.t := Nat.pos_of_ne_zero fun zero => touring (.inl zero)
  obtain ⟨i, low, flip, next⟩ := order.next node positive ne
  have := c.t_le
  have := turn_lt (order.place_lt _ (c.class_lt node)) (Nat.le_refl _) (.inl positive)
  refine ⟨i, _, by simp [tour, none, touring, ne, flip], .inl (by omega), early, by omega,
    .visiting 0 (Nat.zero_le _) (by rw [next, turn_next]; omega)
      (by rw [next, xor_right_comm]; exact mended.flip (by omega)) ?_⟩
  -- Only the end of the path reaches the destination's class by bit 0.
  refine Or.imp_right fun ⟨goal, why⟩ => ?_
  rcases why with last | back
  · rw [goal, last]
  obtain rfl : i = 0 := by have := cameBack_flip.1 back; omega
  rcases stop_cases (c := c) (src := src) (dst := dst) with ⟨eq, -⟩ | ⟨eq, -⟩
  · rw [goal, eq]
  · rw [← goal, relative_flip, if_pos low] at eq
    simp [eq, Nat.xor_assoc] at ne

theorem tour_steps_back (order : c.TourOrder src dst place)
    (early : clock ≤ c.turn (place (node % 2 ^ c.t)) c.m) (small : node ^^^ dst < 2 ^ c.k)
    (touring : ¬ c.Toured src dst node prev) (last : c.relative src node = c.stop src dst) :
    c.TourGoesOn src dst place node prev clock := by
  have positive : 0 < c.t := Nat.pos_of_ne_zero fun zero => touring (.inl zero)
  have := c.t_le
  have := turn_lt (order.place_lt _ (c.class_lt node)) (Nat.le_refl _) (.inl positive)
  have toured : c.Toured src dst (node ^^^ 2 ^ 0) node := by
    refine .inr ⟨?_, .inr (cameBack_flip.2 (.inl rfl))⟩
    rcases stop_cases (c := c) (src := src) (dst := dst) with ⟨eq, -⟩ | ⟨eq, -⟩
    · exact absurd (.inr ⟨last.trans eq, .inl eq.symm⟩) touring
    · rw [relative_flip, if_pos positive, last, eq]; simp [Nat.xor_assoc]
  refine ⟨0, _, by simp [tour, mendable_eq_zero small, touring, last], .inl (by omega), early, by omega,
    .finishing toured fun j set => ⟨toured.class_right set, ?_, by omega⟩⟩
  exact bit_lt (flip_lt small (by omega)) (xor_right_comm .. ▸ set)

theorem OnTour.goesOn (order : c.TourOrder src dst place) (on : c.OnTour src dst place node prev clock)
    (small : node ^^^ dst < 2 ^ c.bits) (going : node ≠ dst) : c.TourGoesOn src dst place node prev clock := by
  cases on with
  | finishing toured free => exact tour_mends_free_bit going toured free
  | visiting f field early mended honest =>
    by_cases none : c.mendable node (node ^^^ dst) = 0
    case neg => exact tour_mends_column order early mended none
    have early := Nat.le_trans early (turn_le field)
    have mended := mended.leave order.toOrder small none
    by_cases last : c.t = 0 ∨ c.relative src node = c.stop src dst
    case neg => exact tour_follows_path order early mended none (mt honest last) (last ∘ .inr)
    have fields_right := (order.last node last ▸ mended).all order.toOrder
    by_cases toured : c.Toured src dst node prev
    · have := turn_le_turns (order.place_lt _ (c.class_lt node)) (Nat.le_refl _)
      exact tour_mends_free_bit going toured fun i set => ⟨toured.class_right set, bit_lt fields_right set, by omega⟩
    · exact tour_steps_back order early fields_right toured (last.resolve_left (toured ∘ .inl))

end Kms.Cube
