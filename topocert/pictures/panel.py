"""One scene as shapes: its links, what is drawn over them, and its nodes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from topocert.pictures import geometry
from topocert.pictures.scene import GREY, INK, PALE, WHITE, Scene, Stroke, Style
from topocert.pictures.shapes import Curves, Pills, Places, Shape, Text, Triangles, along, text_width
from topocert.pictures.view import View
from topocert.verify.graphs.links import Flags, Ints
from topocert.verify.network import Address
from topocert.verify.result import printable

FONT, LINE = 8.0, 15.0
DOT = 5.0
MAX_SIDE = 1000.0
"""Labels are dropped, the least important first, until the picture is no larger than this."""
MAX_LABELS = 600
MAX_LETTERS = 26
LANE = 5.0


def label(scene: Scene, address: Address) -> str:
    text = printable(scene.name(address))
    text = text[1:-1] if isinstance(address, tuple) and len(address) > 1 else text
    return shortened(text, MAX_LETTERS)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def lightened(colour: str) -> str:
    return "#" + "".join(f"{255 - (255 - part) // 6:02x}" for part in bytes.fromhex(colour[1:]))


def stroke_shapes(controls: Places, colour: str, style: Style, weight: float = 1) -> list[Shape]:
    if style == "line":
        return [Curves(controls, colour, 1.7 * weight)]
    if style == "failed":
        middle = along(controls, 0.5, 0.5, 0.5)
        arms = np.concatenate([middle[:, None] + np.linspace(-arm, arm, 4) for arm in (4 + 4j, 4 - 4j)])
        return [Curves(controls, WHITE, 2), Curves(controls, colour, 0.8, True), Curves(arms, colour, 2)]
    solid = style == "arrow"
    shafts, heads = geometry.with_heads(controls, (7 if solid else 5.5) * weight)
    return [Curves(shafts, colour, (2.2 if solid else 1.4) * weight, not solid), Triangles(heads, colour)]


def tag_shapes(place: complex, tag: str, colour: str) -> list[Shape]:
    size = complex(max(text_width(tag, 7) + 5, 11), 11)
    return [
        Pills(np.array([place]), np.array([size]), lightened(colour), colour),
        Text(place, tag, 7, bold=True),
    ]


def _is_long(lengths: geometry.Lengths) -> Flags:
    return np.asarray(lengths > 1.7 * np.quantile(lengths, 0.3))


class Panel:
    def __init__(self, scene: Scene, view: View) -> None:
        self.scene, self.view = scene, view
        self.index = {node: number for number, node in enumerate(view.nodes)}
        self.ends = np.array([[self.index[end] for end in s[:2]] for s in scene.strokes], np.int64).reshape(
            -1, 2
        )
        self.marked, self.in_focus = self._among(list(scene.marks)), self._among(scene.focus)
        self.hanging = np.zeros(len(view.nodes), bool)
        """Nodes of the lowest tier whose names are written downwards, below them."""
        self._choose_labels()

    def _among(self, nodes: Sequence[Address]) -> Flags:
        flags = np.zeros(len(self.view.nodes), bool)
        flags[[self.index[node] for node in nodes]] = True
        return flags

    def _choose_labels(self) -> None:
        view, count = self.view, len(self.view.nodes)
        points = view.layout.points @ np.array([1, -1j])
        tiers = view.layout.kind == "tiers"
        extent = max(np.ptp(points.real), 0 if tiers else np.ptp(points.imag), 1e-9)
        everything = np.ones(count, bool)
        if tiers and count <= MAX_LABELS and (lowest := points.imag == points.imag.max()).sum() > 8:
            longest = max(
                len(label(self.scene, view.nodes[number])) for number in np.flatnonzero(lowest).tolist()
            )
            self.hanging = lowest & (longest > 3) & ~self.marked
        major = ~view.minor | self.in_focus
        choices = [*[everything] * (not view.unnamed), major, self.in_focus, self.marked]
        self.weight = 1.0
        for named in choices * (count <= MAX_LABELS):
            self.named, self.sizes = named, self._sizes(named & ~self.hanging)
            scale = self._scale(points)
            if named.any() and scale * extent <= MAX_SIDE * (2 if tiers else 1):
                scale = max(scale, 100 if view.layout.kind == "rings" else min(200 / extent, 64))
                break
        else:
            self.named = self.marked & (self.marked.sum() <= 4)
            across = extent if tiers else max(extent, 1.5 * count**0.5)
            side = min(24 * across, max(0.6 * MAX_SIDE, min(12 * across, MAX_SIDE)))
            scale, self.weight = side / extent, float(np.clip(side / across / 24, 0.3, 1))
            self.sizes = self._sizes(self.named, DOT * self.weight)
        pitch = max(56, scale * extent / 3.5 / max(np.ptp(points.imag), 1)) if tiers else scale
        pitch = min(pitch, max(MAX_SIDE / max(np.ptp(points.imag), 1), scale)) if tiers else pitch
        self.places: Places = points.real * scale + 1j * points.imag * pitch

    def _sizes(self, named: Flags, dot: float = DOT) -> Places:
        sizes = np.full(len(named), complex(dot, dot))
        for number in np.flatnonzero(named).tolist():
            lines = self._lines(number)
            width = max(text_width(line, FONT) for line in lines) + 6
            sizes[number] = complex(max(width, LINE), LINE + 8 * (len(lines) - 1))
        return sizes

    def _lines(self, number: int) -> list[str]:
        node = self.view.nodes[number]
        note = self.scene.notes.get(node)
        return [label(self.scene, node), *([] if note is None else [shortened(printable(note), MAX_LETTERS)])]

    def _scale(self, points: Places) -> float:
        """The least at which no two nodes touch, and there is room for what is drawn between them."""
        view, sizes, strokes = self.view, self.sizes, self.scene.strokes
        offsets, together = points[:, None] - points, sizes[:, None] + sizes
        if view.layout.kind == "tiers":
            level = offsets.imag == 0
            return geometry.least_scale(offsets[level], together[level], 5)
        room = 36 if any(s.tag for s in strokes) else 20
        tail, head = self.ends.T
        return max(
            geometry.least_scale(offsets, together, 2 if view.unnamed else 5),
            geometry.least_scale(
                offsets[view.tail, view.head], together[view.tail, view.head], 3 if view.unnamed else 14
            ),
            geometry.least_scale(offsets[tail, head], together[tail, head], room),
        )

    def shapes(self) -> list[Shape]:
        return [*self._links(), *self._strokes(), *self._nodes()]

    def _curves(self, tail: Ints, head: Ints, parallel: Ints) -> Places:
        """`parallel` counts the links before each that have the same ends."""
        start, end = self.places[tail], self.places[head]
        fan = 7.0 * ((parallel + 1) // 2) * (1 - 2 * (parallel % 2))
        if self.view.layout.kind == "circle":
            return geometry.curves(start, end, geometry.chord_heights(self.places, tail, head) + fan, 0.3)
        if self.view.layout.kind == "rings":
            return geometry.curves(start, end, fan)
        if self.view.layout.kind == "tiers":
            sideways = start.imag == end.imag
            return geometry.curves(
                start, end, np.where(sideways, 14 + 0.04 * np.abs(end - start) + 4 * parallel, fan)
            )
        tagged = self.ends[[bool(stroke.tag) for stroke in self.scene.strokes]]
        berth = np.where(np.isin(tail + 1j * head, np.append(tagged @ [1, 1j], tagged @ [1j, 1])), 14.0, 0)
        heights = geometry.clear_heights(self.places, self.sizes, tail, head, berth)
        return geometry.curves(start, end, heights + fan)

    def _clipped(
        self, controls: Places, tail: Ints, head: Ints, share: geometry.Lengths | float = 1
    ) -> Places:
        first = geometry.outside(controls, self.places[tail], self.sizes[tail], 0)
        last = 1 - geometry.outside(controls[:, ::-1], self.places[head], self.sizes[head], self.weight)
        return geometry.portions(controls, first, first + (last - first) * share)

    def _links(self) -> list[Shape]:
        view = self.view
        if not len(view.tail):
            return []
        keys = view.tail * len(view.nodes) + view.head
        order = np.argsort(keys, kind="stable")
        parallel = np.empty_like(keys)
        parallel[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
        controls = self._curves(view.tail, view.head, parallel)
        colour = PALE if self.scene.strokes else "#7d838b"
        width = float(np.clip(14 / len(keys) ** 0.5, 0.25, 0.9))
        one_way = np.zeros(len(keys), bool) if view.one_way is None else view.one_way
        # Long links are paler, so that the shape that the short ones make stands out.
        length = np.abs(controls[:, 3] - controls[:, 0])
        far = _is_long(length) & (view.layout.kind == "free") & (not view.unnamed)
        shapes: list[Shape] = [
            Curves(controls[far & ~one_way], "#d3d6da" if self.scene.strokes else PALE, width),
            Curves(
                controls[~far & ~one_way],
                colour,
                max(width, 0.9 * self.weight * (len(keys) < 3 * len(view.nodes))),
            ),
        ]
        if one_way.any():
            arrows = self._clipped(controls[one_way], view.tail[one_way], view.head[one_way])
            shafts, heads = geometry.with_heads(arrows, 5 * self.weight)
            shapes += [Curves(shafts, colour, width), Triangles(heads, colour)]
        return shapes

    def _which_parallel(self, stroke: Stroke) -> int:
        if stroke.port is None:
            return 0
        network = self.scene.network
        links, (tail, head) = network.links, map(network.number, stroke[:2])
        for link in range(links.start[tail], links.start[tail + 1]):
            if links.ports is not None and links.head[link] == head and links.ports[link] == stroke.port:
                drawn = link if tail < head or links.reverse[link] < 0 else links.reverse[link]
                return int(drawn - links.find(links.tail[drawn], links.head[drawn]))
        return 0

    def _strokes(self) -> list[Shape]:
        strokes, (tail, head) = self.scene.strokes, self.ends.T
        if not strokes:
            return []
        parallel = np.array(list(map(self._which_parallel, strokes)))
        controls = self._curves(tail, head, parallel)
        rows_on = defaultdict(list)
        for row, ends in enumerate(self.ends.tolist()):
            rows_on[min(ends), max(ends), parallel[row]].append(row)
        lanes, shares = np.zeros(len(strokes)), np.zeros(len(strokes))
        for rows in rows_on.values():
            for row, lane, share in self._side_by_side(rows):
                lanes[row], shares[row] = lane, share
        # Lanes count outwards, away from the middle of the action and from the inside of an arc.
        start, end, middle = controls[:, 0], controls[:, 3], along(controls, 0.5, 0.5, 0.5)
        normal, bow = geometry.normals(start, end), middle - (start + end) / 2
        is_arc = (np.abs(bow) > 1) & (self.view.layout.kind != "circle")
        outwards = (np.where(is_arc, bow, middle - self.places[tail].mean()) * normal.conj()).real
        length = np.abs(end - start)
        controls = self._clipped(
            controls, tail, head, np.array([0.62 if s.style == "wait" else 1 for s in strokes])
        )
        controls = controls + (np.where(outwards > 1e-6, normal, -normal) * lanes * self.weight)[:, None]
        groups = defaultdict(list)
        for row, (stroke, far) in enumerate(zip(strokes, _is_long(length).tolist(), strict=True)):
            thin = (
                far
                and stroke.style == "line"
                and self.view.layout.kind == "free"
                and bool(self.scene.shaped_like)
            )
            groups[stroke.colour, stroke.style, self.weight * (0.45 if thin else 1)].append(row)
        shapes = [shape for look, rows in groups.items() for shape in stroke_shapes(controls[rows], *look)]
        for place, stroke in zip(along(controls, shares, shares, shares).tolist(), strokes, strict=True):
            if stroke.tag and self.weight == 1:
                shapes += tag_shapes(place, stroke.tag, stroke.colour)
        return shapes

    def _side_by_side(self, rows: list[int]) -> Iterator[tuple[int, float, float]]:
        """For each of the strokes on one link, how far to the side it runs, and how far along it its tag is."""
        strokes = self.scene.strokes
        waits = [row for row in rows if strokes[row].style == "wait"]
        solid = [row for row in rows if strokes[row].style != "wait"]
        lane = 2.4 * LANE if any(strokes[row].tag for row in solid) else LANE
        lane *= min(1, 3 / max(len(solid), 1))
        edge = lane * max(len(solid) - 1, 0) / 2
        for number, row in enumerate(solid):
            yield row, number * lane - edge, 0.42
        for number, row in enumerate(waits):
            # Beside the channel that it waits for, where the two directions are both held.
            ahead = next((other for other in solid if strokes[other][:2] == strokes[row][:2]), None)
            side = -1 if len(solid) > 1 and ahead == solid[0] else 1
            earlier = sum(
                strokes[other][:2] == strokes[row][:2] or len(solid) < 2 for other in waits[:number]
            )
            yield row, side * (edge + (1.8 * bool(solid) + min(earlier, 3)) * LANE), 0

    def _nodes(self) -> list[Shape]:
        scene, groups = self.scene, defaultdict(list)
        texts: list[Shape] = []
        for number, node in enumerate(self.view.nodes):
            boxed = self.named[number] and not self.hanging[number]
            faint = bool(scene.strokes) and not self.in_focus[number]
            if mark := scene.marks.get(node):
                look = mark, mark
            elif tint := scene.tints.get(node):
                look = lightened(tint) if boxed else tint, tint
            else:
                edge = PALE if faint else "#444444"
                look = WHITE if boxed else edge, edge
            groups[look].append(number)
            place, ink = complex(self.places[number]), WHITE if mark else GREY if faint else INK
            if boxed:
                first, *second = self._lines(number)
                texts.append(Text(place - 4j * len(second), first, FONT, ink))
                texts += [Text(place + 4.5j, line, FONT - 1, ink, bold=True) for line in second]
            elif self.named[number]:
                texts.append(Text(place + 6j, label(scene, node), FONT, ink, start=True, downwards=True))
        return [*(Pills(self.places[rows], self.sizes[rows], *look) for look, rows in groups.items()), *texts]
