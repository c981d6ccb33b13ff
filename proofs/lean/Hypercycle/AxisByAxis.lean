import Hypercycle.Statements
import Hypercycle.Bridge

/-! # A routing that corrects the first coordinate that differs is as good as its rule for one axis -/
namespace Hypercycle
open Packets

/-- Something that depends on an axis, the coordinate there, and that of the destination. -/
abbrev ByAxis := Nat → Int → Int → Int

variable {shape reach a b dst : Node} {route : Route} {next vc togo : ByAxis} {link : Node → Node → Prop}
  {adjacent : Nat → Int → Int → Prop}

theorem isNode_iff : IsNode shape a ↔ InGrid shape a :=
  and_congr_right fun length => by simp only [is_in_grid_eq length, Option.some.injEq, decide_eq_true_eq]

/-- `fact axis x t` is true wherever a packet at `x` has still to get to `t`. -/
def UnderWay (shape : Node) (fact : Nat → Int → Int → Prop) : Prop :=
  ∀ i < shape.length, ∀ x t, OnAxis shape i x → OnAxis shape i t → x ≠ t → fact i x t

theorem UnderWay.onFirstAxis {fact} (everywhere : UnderWay shape fact) (ha : InGrid shape a) (hd : InGrid shape dst)
    (away : a ≠ dst) :
    let i := firstDifference a dst
    i < shape.length ∧ fact i (coord a i) (coord dst i) := by
  have ⟨inside, differs, _⟩ := firstDifference_spec (ha.1.trans hd.1.symm) away
  rw [ha.1] at inside
  exact ⟨inside, everywhere _ inside _ _ (ha.2 _ inside) (hd.2 _ inside) differs⟩

/-- The routing moves the first coordinate that differs to `next`, on the virtual channel `vc`, and `togo` falls. -/
structure Corrects (shape : Node) (route : Route) (next vc togo : ByAxis) : Prop where
  computes : ∀ a dst, InGrid shape a → InGrid shape dst → a ≠ dst →
    let i := firstDifference a dst
    route a dst = some ⟨a.set i (next i (coord a i) (coord dst i)), vc i (coord a i) (coord dst i)⟩
  moves : UnderWay shape fun i x t => OnAxis shape i (next i x t) ∧ togo i (next i x t) t < togo i x t
  nonneg : ∀ i < shape.length, ∀ x t, OnAxis shape i x → OnAxis shape i t → 0 ≤ togo i x t

/-- The links change one coordinate, to an `adjacent` one. -/
def AlongAxes (shape : Node) (link : Node → Node → Prop) (adjacent : Nat → Int → Int → Prop) : Prop :=
  ∀ a b, InGrid shape a → (link a b ↔ b ≠ a ∧ ∃ i < shape.length, ∃ y, adjacent i (coord a i) y ∧ b = a.set i y)

/-- Ports that are numbered axis by axis give such links. -/
theorem alongAxes_of_ports {neighbour} (head : Nat → Int → Int → Int) (net : reach.length = shape.length)
    (nonneg : ∀ i < shape.length, 0 ≤ coord reach i)
    (ports : ∀ a, InGrid shape a → ∀ i < shape.length, ∀ port, 0 ≤ port ∧ port < 2 * coord reach i →
      neighbour a (2 * total (coord reach) i + port) = some (a.set i (head i (coord a i) port))) :
    AlongAxes shape (Link neighbour reach) fun i x y => ∃ port, (0 ≤ port ∧ port < 2 * coord reach i) ∧ head i x port = y := by
  refine fun a b grid => and_congr_right fun _ => ?_
  simp only [Printed.Hypercycle.port_count, ← total_eq_sum, net, Option.pure_def, Option.mem_some_iff, exists_eq_left']
  constructor
  · rintro ⟨_, ⟨low, high⟩, leads⟩
    obtain ⟨i, axis, port, inside, rfl⟩ := axis_of_port low high
    exact ⟨i, axis, _, ⟨port, inside, rfl⟩, Option.some.inj (leads.symm.trans (ports a grid i axis port inside))⟩
  · rintro ⟨i, axis, _, ⟨port, inside, rfl⟩, rfl⟩
    have low := total_mono (n := i) (fun j _ => nonneg j (by omega)) (Nat.zero_le _)
    have high := total_mono (i := i + 1) nonneg axis
    exact ⟨_, by simp only [total] at low high; omega, ports a grid i axis port inside⟩

def Addressed (shape : Node) (s : Header) : Prop := InGrid shape s.node ∧ InGrid shape s.dst

namespace Corrects
variable (corrects : Corrects shape route next vc togo) {half : Bool}
include corrects

/-- All that is known of one hop. -/
theorem hop {s c t} (inv : Addressed shape s) (away : s.node ≠ s.dst) (hop : (traffic shape route half).hop s c t) :
    let i := firstDifference s.node s.dst; let x := coord s.node i; let y := next i x (coord s.dst i)
    i < shape.length ∧ OnAxis shape i y ∧ y ≠ x ∧
      c = ⟨s.node, s.node.set i y, vc i x (coord s.dst i)⟩ ∧ t = ⟨s.node.set i y, s.dst⟩ := by
  have ⟨axis, inside, falls⟩ := corrects.moves.onFirstAxis inv.1 inv.2 away
  obtain ⟨_, offered, rfl, rfl⟩ := hop
  cases offered.symm.trans (corrects.computes _ _ inv.1 inv.2 away)
  exact ⟨axis, inside, fun same => by rw [same] at falls; omega, rfl, rfl⟩

theorem invariant : Invariant (traffic shape route half) (Addressed shape) where
  start _ nodes _ := ⟨isNode_iff.1 nodes.1, isNode_iff.1 nodes.2⟩
  offers _ inv away := ⟨_, _, _, corrects.computes _ _ inv.1 inv.2 away, rfl, rfl⟩
  keeps _ _ _ inv away hop _ := by
    obtain ⟨axis, inside, -, -, rfl⟩ := corrects.hop inv away hop
    exact ⟨inv.1.set axis inside, inv.2⟩

theorem togo_falls {s c t} (inv : Addressed shape s) (away : s.node ≠ s.dst) (hop : (traffic shape route half).hop s c t) :
    (overAxes togo shape t.node t.dst).toNat < (overAxes togo shape s.node s.dst).toNat := by
  obtain ⟨axis, inside, -, -, rfl⟩ := corrects.hop inv away hop
  have falls := (corrects.moves.onFirstAxis inv.1 inv.2 away).2.2
  have nonneg {a} (grid : InGrid shape a) : 0 ≤ overAxes togo shape a s.dst :=
    total_mono (fun j hj => corrects.nonneg j hj _ _ (grid.2 j hj) (inv.2.2 j hj)) (Nat.zero_le _)
  have := nonneg (inv.1.set axis inside)
  simp only [overAxes_set inv.1 axis] at this ⊢
  omega

theorem hopsAreLinks {vcs : Int} (links : AlongAxes shape link adjacent)
    (linked : UnderWay shape fun i x t => adjacent i x (next i x t) ∧ 0 ≤ vc i x t ∧ vc i x t < vcs) :
    HopsAreLinks shape link route vcs := by
  simp only [HopsAreLinks, isNode_iff]
  intro a dst ha hd away
  have offered := corrects.computes a dst ha hd away
  have ⟨axis, inside, moved, _⟩ := corrects.hop (half := false) (s := ⟨a, dst⟩) ⟨ha, hd⟩ away ⟨_, offered, rfl, rfl⟩
  have ⟨_, beside, channel⟩ := linked.onFirstAxis ha hd away
  exact ⟨_, offered, ha.set axis inside, (links _ _ ha).2 ⟨set_ne (ha.1 ▸ axis) moved, _, axis, _, beside, rfl⟩, channel⟩

/-- Routes are shortest if `togo` is the distance along each axis. -/
theorem routesAreShortest (links : AlongAxes shape link adjacent)
    (arrival : ∀ i < shape.length, ∀ t, togo i t t = 0)
    (nearer : UnderWay shape fun i x t => togo i (next i x t) t = togo i x t - 1)
    (bounded : ∀ i < shape.length, ∀ x y t, OnAxis shape i x → OnAxis shape i t → adjacent i x y →
      OnAxis shape i y ∧ togo i x t ≤ togo i y t + 1) :
    RoutesAreShortest shape link route := by
  simp only [RoutesAreShortest, isNode_iff]
  intro a dst ha hd
  have zero (dst) : overAxes togo shape dst dst = 0 := total_zero fun i axis => arrival i axis _
  have ⟨n, counted, arrives⟩ := hops_are_as_counted (corrects.invariant (half := false))
    (fun s => overAxes togo shape s.node s.dst) (fun s => (overAxes togo shape s.node s.dst).toNat)
    (fun s (there : s.node = s.dst) => there ▸ zero _)
    (fun s c t inv away hop => ⟨by
      obtain ⟨axis, -, -, -, rfl⟩ := corrects.hop inv away hop
      have := (nearer.onFirstAxis inv.1 inv.2 away).2
      simp only [overAxes_set inv.1 axis]; omega, corrects.togo_falls inv away hop⟩)
    (s := ⟨a, dst⟩) fun _ => ⟨ha, hd⟩
  refine ⟨n, arrives, fun k path => Int.ofNat_le.1 (counted ▸ ?_)⟩
  refine no_path_beats_the_count (overAxes togo shape · dst) (zero dst) (fun a b grid _ linked => ?_) ha path
  obtain ⟨-, i, axis, y, beside, rfl⟩ := (links a b grid).1 linked
  have ⟨inside, _⟩ := bounded i axis _ y _ (grid.2 i axis) (hd.2 i axis) beside
  exact ⟨grid.set axis inside, by simp only [overAxes_set grid axis]; omega⟩

/-- Channels are ranked first by their axis, and then by `rank axis tail head vc`. -/
theorem neverDeadlocks (rank : Nat → Int → Int → Int → List Int)
    (rises : UnderWay shape fun i x t =>
      let y := next i x t
      y ≠ t → rank i x y (vc i x t) < rank i y (next i y t) (vc i y t))
    (alike : half = true → ∀ i < shape.length, ∀ x y v, OnAxis shape i x → OnAxis shape i y → rank i y x v = rank i x y v) :
    NeverDeadlocks shape route half := by
  let whole (c : Channel) : List Int :=
    let i := firstDifference c.tail c.head
    i :: rank i (coord c.tail i) (coord c.head i) c.vc
  have along {a i y v} (inside : i < a.length) (moved : y ≠ coord a i) :
      whole ⟨a, a.set i y, v⟩ = (i : Int) :: rank i (coord a i) y v ∧
        whole ⟨a.set i y, a, v⟩ = (i : Int) :: rank i y (coord a i) v := by
    simp [whole, firstDifference_comm _ a, firstDifference_set inside moved, coord_set inside]
  intro router
  suffices free : DeadlockFree (traffic shape route half) router from
    ⟨free, network_drains corrects.invariant free _ fun _ _ _ => corrects.togo_falls⟩
  refine rank_rules_out_deadlock corrects.invariant whole ?_ router ?_
  · intro s c t d u inv away first still second
    have inv' := corrects.invariant.keeps s c t inv away first still
    obtain ⟨axis, -, moved, rfl, rfl⟩ := corrects.hop inv away first
    obtain ⟨axis', -, moved', rfl, -⟩ := corrects.hop inv' still second
    rw [(along (inv.1.1 ▸ axis) moved).1, (along (inv'.1.1 ▸ axis') moved').1, List.cons_lt_cons_iff]
    rcases Nat.lt_or_eq_of_le (firstDifference_mono (inv.1.1.trans inv.2.1.symm) away still) with later | same
    · exact .inl (Int.ofNat_lt.2 later)
    · have differs := (firstDifference_spec (inv'.1.1.trans inv.2.1.symm) still).2.1
      simp only [← same, coord_set (inv.1.1 ▸ axis), if_true] at differs ⊢
      exact .inr ⟨trivial, (rises.onFirstAxis inv.1 inv.2 away).2 differs⟩
  · rintro s c t _ inv away hop ⟨shared, rfl⟩
    obtain ⟨axis, inside, moved, rfl, -⟩ := corrects.hop inv away hop
    simp only [along (inv.1.1 ▸ axis) moved, alike shared _ axis _ _ _ (inv.1.2 _ axis) inside]

end Corrects
end Hypercycle
