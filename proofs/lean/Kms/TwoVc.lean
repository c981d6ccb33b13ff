import Kms.Columns

/-! The ranks of the channels that two-vc takes rise. First come the hops that clear class bits, then the turns of
the round through the classes, and last the hops that set class bits or mend free ones. -/
namespace Kms.Cube
variable (c : Cube) (dst : Nat)

def roundPlace (a : Nat) : Nat := grayPosition a c.t

/-- The routing takes the packet to be on its round, or to begin it. -/
def OnRound (node prev vc : Nat) : Prop :=
  (2 ^ c.k ≤ node ^^^ prev ∨ vc = 1 ∧ node % 2 ^ c.t ≠ 0) ∨ node % 2 ^ c.t = 0 ∧ 2 ^ c.k ≤ node ^^^ dst

/-- The class bits to clear. -/
def surplus (node : Nat) : Nat :=
  if 2 ^ c.k ≤ node ^^^ dst then node % 2 ^ c.t else node % 2 ^ c.t &&& (node ^^^ dst)

open Classical in
/-- `two_vc` on natural numbers: the next node, and the virtual channel. -/
noncomputable def twoVc (node prev vc : Nat) : Nat × Nat :=
  if c.OnRound dst node prev vc ∧ c.mendable node (node ^^^ dst) ≠ 0 then
    (node ^^^ 2 ^ lowest (c.mendable node (node ^^^ dst)), 0)
  else if c.OnRound dst node prev vc ∧ 0 < c.t then
    (node ^^^ node % 2 ^ c.t ^^^ gray ((c.roundPlace (node % 2 ^ c.t) + 1) % 2 ^ c.t), 1)
  else (node ^^^ 2 ^ lowest (if c.surplus dst node ≠ 0 then c.surplus dst node else node ^^^ dst), 0)

/-- The rank of a channel that is no part of the round. -/
def lowRank (node i : Nat) : Nat := if i < c.t ∧ node.testBit i then i else c.t + c.turns + i

/-- The rank of the channel that leaves `node` by flipping bit `i`. -/
def rank (node i vc : Nat) : Nat :=
  if c.k ≤ i then c.t + c.turn (c.roundPlace (node % 2 ^ c.t)) (c.fieldOf i)
  else if vc = 1 then c.t + c.turn (c.roundPlace (node % 2 ^ c.t)) c.m
  else c.lowRank node i

/-- The packet needs no channel of a rank below `floor`. -/
inductive Above (node prev vc floor : Nat) : Prop
  | clearing (off : ¬ c.OnRound dst node prev vc) (far : 2 ^ c.k ≤ node ^^^ dst)
      (early : ∀ i, (node % 2 ^ c.t).testBit i → floor ≤ i)
  | round (on : c.OnRound dst node prev vc) (f : Nat) (field : f ≤ c.m)
      (early : floor ≤ c.t + c.turn (c.roundPlace (node % 2 ^ c.t)) f)
      (mended : c.Mended c.roundPlace (node ^^^ dst) (c.roundPlace (node % 2 ^ c.t)) f)
  | finishing (off : ¬ c.OnRound dst node prev vc) (near : node ^^^ dst < 2 ^ c.k)
      (early : ∀ i, (node ^^^ dst).testBit i → floor ≤ c.lowRank node i)

/-- The next hop is a link on one of two virtual channels, and the packet is then above its rank. -/
def Climbs (node prev vc floor : Nat) : Prop :=
  ∃ i vc', c.twoVc dst node prev vc = (node ^^^ 2 ^ i, vc') ∧ c.CanFlip node i ∧ vc' < 2 ∧
    floor ≤ c.rank node i vc' ∧ c.rank node i vc' < c.t + c.turns + c.k ∧
    c.Above dst (node ^^^ 2 ^ i) node vc' (c.rank node i vc' + 1)

theorem roundOrder : c.Order c.roundPlace where
  place_lt _ h := grayPosition_lt h _
  distinct a ha b hb eq := by rw [← gray_grayPosition ha, ← gray_grayPosition hb]; exact congrArg gray eq

variable {c dst} {node prev vc floor i : Nat}

theorem onRound_flip : c.OnRound dst (node ^^^ 2 ^ i) node vc ↔ (c.k ≤ i ∨ vc = 1 ∧ (node ^^^ 2 ^ i) % 2 ^ c.t ≠ 0) ∨
    (node ^^^ 2 ^ i) % 2 ^ c.t = 0 ∧ 2 ^ c.k ≤ node ^^^ 2 ^ i ^^^ dst := by
  rw [OnRound, flip_xor_self, Nat.pow_le_pow_iff_right (by decide)]

/-- A packet with a column to mend clears its class, and then begins the round. -/
theorem Above.before_round (far : 2 ^ c.k ≤ node ^^^ dst) (came_low : node ^^^ prev < 2 ^ c.k) (low : floor ≤ c.t)
    (early : ∀ i, (node % 2 ^ c.t).testBit i → floor ≤ i) : c.Above dst node prev 0 floor := by
  by_cases cleared : node % 2 ^ c.t = 0
  · refine .round (.inr ⟨cleared, far⟩) 0 (Nat.zero_le _) (by omega) ?_
    rw [cleared, roundPlace, grayPosition_zero]
    exact mended_at_first
  · exact .clearing (by unfold OnRound; omega) far early

theorem Above.start (c : Cube) (src dst : Nat) : c.Above dst src src 0 0 := by
  have came_low : src ^^^ src < 2 ^ c.k := by simpa using Nat.two_pow_pos c.k
  by_cases far : 2 ^ c.k ≤ src ^^^ dst
  · exact .before_round far came_low (Nat.zero_le _) (by simp)
  · exact .finishing (by unfold OnRound; omega) (by omega) (by simp)

theorem twoVc_clears (off : ¬ c.OnRound dst node prev vc) (far : 2 ^ c.k ≤ node ^^^ dst)
    (early : ∀ i, (node % 2 ^ c.t).testBit i → floor ≤ i) : c.Climbs dst node prev vc floor := by
  have some : node % 2 ^ c.t ≠ 0 := fun zero => off (.inr ⟨zero, far⟩)
  have set := lowest_set some
  have least (j) := lowest_le (w := node % 2 ^ c.t) (i := j)
  generalize lowest_eq : lowest (node % 2 ^ c.t) = i at set least
  have ⟨low, own⟩ : i < c.t ∧ node.testBit i := by simpa using set
  have low' := Nat.lt_of_lt_of_le low c.t_le
  have rank_eq : c.rank node i 0 = i := by simp [rank, lowRank, low, own, Nat.not_le.2 low']
  refine ⟨i, 0, by simp [twoVc, off, surplus, far, some, lowest_eq], .inl low', by omega, ?_⟩
  rw [rank_eq]
  refine ⟨early i set, by omega, .before_round (Nat.le_of_not_lt fun near => ?_) ?_ low fun j set' => ?_⟩
  · have := flip_lt near low'
    rw [xor_right_comm node, Nat.xor_assoc, Nat.xor_self, Nat.xor_zero] at this
    omega
  · rw [flip_xor_self]; exact Nat.pow_lt_pow_right (by decide) low'
  · rw [flip_mod, if_pos low, testBit_flip] at set'
    have := least j
    generalize node % 2 ^ c.t = here at *
    grind

/-- Of the wrong bits, the routing picks the one of least rank. -/
theorem least_lowRank (going : node ≠ dst) (near : node ^^^ dst < 2 ^ c.k)
    (lowest_eq : lowest (if c.surplus dst node ≠ 0 then c.surplus dst node else node ^^^ dst) = i) :
    (node ^^^ dst).testBit i ∧ ∀ j, (node ^^^ dst).testBit j → j ≠ i → c.lowRank node i < c.lowRank node j := by
  have surplus_bit (j) : (c.surplus dst node).testBit j ↔ (j < c.t ∧ node.testBit j) ∧ (node ^^^ dst).testBit j := by
    simp [surplus, Nat.not_le.2 near]
  have some := xor_ne_zero going
  generalize node ^^^ dst = wrong, c.surplus dst node = extra at *
  subst lowest_eq
  split
  · have ⟨clears, set⟩ := (surplus_bit _).1 (lowest_set ‹_›)
    refine ⟨set, fun j set' ne => ?_⟩
    have := fun clears' => lowest_le ((surplus_bit j).2 ⟨clears', set'⟩)
    grind [lowRank]
  · obtain rfl : extra = 0 := by omega
    have sets (j) (set : wrong.testBit j) : c.lowRank node j = c.t + c.turns + j :=
      if_neg fun clears => by simpa using (surplus_bit j).2 ⟨clears, set⟩
    refine ⟨lowest_set some, fun j set' ne => ?_⟩
    have := lowest_le set'
    rw [sets _ (lowest_set some), sets _ set']
    omega

theorem twoVc_finishes (going : node ≠ dst) (off : ¬ c.OnRound dst node prev vc ∨ c.t = 0)
    (near : node ^^^ dst < 2 ^ c.k) (early : ∀ i, (node ^^^ dst).testBit i → floor ≤ c.lowRank node i) :
    c.Climbs dst node prev vc floor := by
  generalize lowest_eq : lowest (if c.surplus dst node ≠ 0 then c.surplus dst node else node ^^^ dst) = i
  obtain ⟨set, least⟩ := least_lowRank going near lowest_eq
  have low := bit_lt near set
  have near' : node ^^^ 2 ^ i ^^^ dst < 2 ^ c.k := xor_right_comm .. ▸ flip_lt near low
  have rank_eq : c.rank node i 0 = c.lowRank node i := by simp [rank, Nat.not_le.2 low]
  refine ⟨i, 0, ?_, .inl low, by omega, ?_⟩
  · rw [twoVc, if_neg (by simp [mendable_eq_zero near]), if_neg (by grind), lowest_eq]
  rw [rank_eq]
  refine ⟨early i set, by unfold lowRank; split <;> omega,
    .finishing (by rw [onRound_flip]; omega) near' fun j set' => ?_⟩
  have ⟨ne, was⟩ : j ≠ i ∧ (node ^^^ dst).testBit j := by
    rw [xor_right_comm, testBit_flip] at set'
    generalize node ^^^ dst = wrong at *
    grind
  simpa [lowRank, Nat.testBit_two_pow, ne.symm, Nat.succ_le_iff] using least j was ne

theorem twoVc_mends_column (on : c.OnRound dst node prev vc) {f : Nat}
    (early : floor ≤ c.t + c.turn (c.roundPlace (node % 2 ^ c.t)) f)
    (mended : c.Mended c.roundPlace (node ^^^ dst) (c.roundPlace (node % 2 ^ c.t)) f)
    (some : c.mendable node (node ^^^ dst) ≠ 0) : c.Climbs dst node prev vc floor := by
  generalize lowest_eq : lowest (c.mendable node (node ^^^ dst)) = i
  obtain ⟨high, link, due, field, mended⟩ := mended.mend c.roundOrder some lowest_eq
  have := c.t_le
  have same : (node ^^^ 2 ^ i) % 2 ^ c.t = node % 2 ^ c.t := by rw [flip_mod, if_neg (by omega)]
  have := turn_lt (c.roundOrder.place_lt _ (c.class_lt node)) (Nat.le_of_lt field) (.inr field)
  have := turn_le (c := c) (p := c.roundPlace (node % 2 ^ c.t)) due
  refine ⟨i, 0, by simp [twoVc, on, some, lowest_eq], link, by omega, ?_⟩
  rw [rank, if_pos high]
  exact ⟨by omega, by omega, .round (onRound_flip.2 (.inl (.inl high))) _ field
    (by rw [same, turn_succ]; omega) (by rwa [same, xor_right_comm])⟩

theorem twoVc_goes_round (on : c.OnRound dst node prev vc) (positive : 0 < c.t)
    (early : floor ≤ c.t + c.turn (c.roundPlace (node % 2 ^ c.t)) c.m)
    (mended : c.Mended c.roundPlace (node ^^^ dst) (c.roundPlace (node % 2 ^ c.t) + 1) 0)
    (none : c.mendable node (node ^^^ dst) = 0) : c.Climbs dst node prev vc floor := by
  have place_lt := c.roundOrder.place_lt _ (c.class_lt node)
  obtain ⟨i, low, next⟩ := gray_next positive place_lt
  rw [show gray (c.roundPlace _) = _ from gray_grayPosition (c.class_lt node)] at next
  have low' := Nat.lt_of_lt_of_le low c.t_le
  have := turn_lt place_lt (Nat.le_refl _) (.inl positive)
  refine ⟨i, 1, by simp [twoVc, on, none, positive, next, Nat.xor_assoc, xor_cancel], .inl low', by omega, ?_⟩
  rw [rank, if_neg (by omega), if_pos rfl]
  refine ⟨early, by omega, ?_⟩
  have class_eq := flip_mod node i c.t
  rw [if_pos low, ← next] at class_eq
  have mended := xor_right_comm .. ▸ mended.flip low'
  generalize c.roundPlace (node % 2 ^ c.t) = p at *
  by_cases last : p + 1 = 2 ^ c.t
  · have near := (last ▸ mended).all c.roundOrder
    have cleared : (node ^^^ 2 ^ i) % 2 ^ c.t = 0 := by simp [class_eq, last, gray]
    refine .finishing (by rw [onRound_flip]; omega) near fun j _ => ?_
    rw [lowRank, if_neg (by simpa [-Nat.testBit_xor] using congrArg (·.testBit j) cleared)]
    omega
  · have place_eq : c.roundPlace ((node ^^^ 2 ^ i) % 2 ^ c.t) = p + 1 := by
      rw [class_eq, Nat.mod_eq_of_lt (by omega), roundPlace, grayPosition_gray (by omega)]
    refine .round (onRound_flip.2 (.inl (.inr ⟨rfl, fun zero => ?_⟩))) 0 (Nat.zero_le _)
      (by rw [place_eq, turn_next]; omega) (by rwa [place_eq])
    simp [zero, roundPlace, grayPosition_zero] at place_eq

theorem Above.climbs (above : c.Above dst node prev vc floor) (small : node ^^^ dst < 2 ^ c.bits)
    (going : node ≠ dst) : c.Climbs dst node prev vc floor := by
  cases above with
  | clearing off far early => exact twoVc_clears off far early
  | finishing off near early => exact twoVc_finishes going (.inl off) near early
  | round on f field early mended =>
    by_cases none : c.mendable node (node ^^^ dst) = 0
    case neg => exact twoVc_mends_column on early mended none
    have mended := mended.leave c.roundOrder small none
    have place_lt := c.roundOrder.place_lt _ (c.class_lt node)
    by_cases zero : c.t = 0
    · have last : c.roundPlace (node % 2 ^ c.t) + 1 = 2 ^ c.t := by rw [zero] at place_lt ⊢; omega
      have := turn_le_turns place_lt field
      refine twoVc_finishes going (.inr zero) ((last ▸ mended).all c.roundOrder) fun i _ => ?_
      rw [lowRank, if_neg (by omega)]
      omega
    · exact twoVc_goes_round on (by omega) (Nat.le_trans early (Nat.add_le_add_left (turn_le field) _)) mended none

end Kms.Cube
