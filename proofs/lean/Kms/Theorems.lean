import Kms.PrintedNetwork

/-! # Routing in the KMS-cube KMSC(k, m, s), for all k, m and s ≤ k

Terms.lean defines the terms of the statements. A `Route` exists only if the routing raises no exception on the way.
-/
namespace Kms

variable {k m s : Nat} {src dst : Int}

/-- The bound is the slides' diameter, (m + 1) 2^(k - s) + s. If m = 0 or s = k, it is that of a hypercube. -/
theorem stated_diameter (fits : s ≤ k) :
    statedDiameter k m s = some ((if m = 0 ∨ s = k then m + k else (m + 1) * 2 ^ (k - s) + s : Nat) : Int) := by
  simp only [statedDiameter_eq fits, Cube.turns, Cube.turn, cube, Option.some.injEq, Int.natCast_inj]
  grind

/-- **The slides' routing.** From any node to any node, each hop of the tour is a link, and the packet arrives within
the diameter. -/
theorem tour_arrives (fits : s ≤ k) (sender : IsNode k m s src) (receiver : IsNode k m s dst) :
    ∃ route diameter, Route (tourRule k m s) (.start src dst) route ∧
      (∀ hop ∈ route, IsLink k m s hop.tail hop.head) ∧
      statedDiameter k m s = some diameter ∧ route.length ≤ diameter := by
  obtain ⟨route, taken, short, links⟩ := (tour_timetable fits).arrives (tour_starts fits sender receiver)
  exact ⟨route, _, taken, fun hop on => (links hop on).elim fun _ => id, statedDiameter_eq fits, by omega⟩

/-- **Two virtual channels.** From any node to any node, each hop of two-vc is a link, on virtual channel 0 or 1, and
the packet arrives within 2t hops more than the diameter. There are t = k - s class bits, or none if m = 0. -/
theorem two_vc_arrives (fits : s ≤ k) (sender : IsNode k m s src) (receiver : IsNode k m s dst) :
    ∃ route diameter t, Route (twoVcRule k m s) (.start src dst) route ∧
      (∀ hop ∈ route, IsLink k m s hop.tail hop.head ∧ (hop.vc = 0 ∨ hop.vc = 1)) ∧
      statedDiameter k m s = some diameter ∧ Printed.Kms.class_bits k m s = some t ∧
      route.length ≤ diameter + 2 * t := by
  obtain ⟨route, taken, short, links⟩ := (two_vc_timetable fits).arrives (two_vc_starts fits sender receiver)
  have : (cube k m s).t ≤ k := (cube k m s).t_le
  exact ⟨route, _, _, taken, fun hop on => (links hop on).elim fun _ => And.left, statedDiameter_eq fits,
    class_bits_eq fits, by omega⟩

/-- **Two-vc cannot deadlock**, in full duplex, with any traffic, switching and buffers. Once injection stops, the
network empties. -/
theorem two_vc_never_deadlocks (fits : s ≤ k) (router : Packets.Router) :
    Packets.DeadlockFree (traffic (IsNode k m s) (twoVcRule k m s)) router ∧
    Packets.Drains (traffic (IsNode k m s) (twoVcRule k m s)) router :=
  (two_vc_timetable fits).no_deadlock (fun _ _ => two_vc_starts fits) _ (fun _ _ => And.right) router

/-! ## The hypotheses can be met -/

/-- The ends of the slides' trace are nodes of KMSC(5, 3, 2), and the trace has 34 hops. -/
example : IsNode 5 3 2 0 ∧ IsNode 5 3 2 0x1FFFFFFE ∧ statedDiameter 5 3 2 = some 34 := ⟨rfl, rfl, rfl⟩

/-- In KMSC(2, 1, 1), bit 3 is in column 1. The tour mends it in class 1, and comes back. -/
example : Route (tourRule 2 1 1) (.start 0 8) [⟨0, 1, 0⟩, ⟨1, 9, 0⟩, ⟨9, 8, 0⟩] :=
  .hop (by decide) (by decide) <| .hop (by decide) (by decide) <| .hop (by decide) (by decide) <| .arrived rfl

/-- Two-vc changes class on virtual channel 1. -/
example : Route (twoVcRule 2 1 1) (.start 0 8) [⟨0, 1, 1⟩, ⟨1, 9, 0⟩, ⟨9, 8, 1⟩] :=
  .hop (by decide) (by decide) <| .hop (by decide) (by decide) <| .hop (by decide) (by decide) <| .arrived rfl

end Kms
