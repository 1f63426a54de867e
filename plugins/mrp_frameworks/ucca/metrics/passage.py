"""A mutable form of a UCCA graph, with terminals as leaves, for the SemEval-2019 metric."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from mrp_frameworks.ucca.conventions import is_implicit
from mrp_frameworks.ucca.terminals import (
    FOUNDATIONAL_UNIT,
    PUNCTUATION,
    PUNCTUATION_UNIT,
    TERMINAL_CATEGORY,
    WORD,
    TerminalLayer,
    build_terminal_layer,
)
from mrp_suite.graph import Graph


@dataclass(eq=False, slots=True)
class UnitEdge:
    """An edge between two units, with all its categories."""

    parent: Unit
    child: Unit
    categories: tuple[str, ...]
    is_remote: bool = False

    def remove(self) -> None:
        """Remove this edge from its parent and its child."""
        self.parent.outgoing.remove(self)
        self.child.incoming.remove(self)


@dataclass(eq=False, slots=True)
class Unit:
    """A unit or a terminal. Its edges are sorted by the `index` of their other endpoint."""

    #: Negative for terminals; else the index in `Graph.nodes`, or higher for an inserted unit.
    index: int
    type: str = FOUNDATIONAL_UNIT
    is_implicit: bool = False
    #: A bitmask of the character offsets that identify a word; 0 for any other type.
    character_mask: int = 0
    incoming: list[UnitEdge] = field(default_factory=list, repr=False)
    outgoing: list[UnitEdge] = field(default_factory=list, repr=False)

    def add_child(self, child: Unit, categories: tuple[str, ...], is_remote: bool = False) -> None:
        """Add an edge from this unit to `child`."""
        edge = UnitEdge(self, child, categories, is_remote)
        insort(self.outgoing, edge, key=lambda other: other.child.index)
        insort(child.incoming, edge, key=lambda other: other.parent.index)

    def get_children(self, category: str) -> list[Unit]:
        """Return the children whose primary or remote edge has `category`."""
        return [edge.child for edge in self.outgoing if category in edge.categories]

    def get_primary_edge(self) -> UnitEdge | None:
        """Return the first incoming edge that is not remote, or None if there is none."""
        for edge in self.incoming:
            if not edge.is_remote:
                return edge
        return None

    def iter_ancestors(self) -> Iterator[Unit]:
        """Yield this unit, then its ancestors by primary and remote edges, breadth first."""
        queue, visited = [self], {self}
        for unit in queue:
            yield unit
            for edge in unit.incoming:
                if edge.parent not in visited:
                    visited.add(edge.parent)
                    queue.append(edge.parent)


class Passage:
    """The units and terminals of a graph. A removed unit stays in `units`, without edges."""

    def __init__(self, graph: Graph, text: str, layer: TerminalLayer) -> None:
        self.terminals = [
            Unit(index, WORD, character_mask=_build_word_mask(text[span.start : span.end]) << span.start)
            if terminal.type != PUNCTUATION
            else Unit(index, PUNCTUATION)
            for index, (span, terminal) in enumerate(
                zip(layer.spans, layer.terminals, strict=True), -len(layer.spans)
            )
        ]
        self.units: list[Unit] = []
        units = {node.id: self.create_unit(layer.unit_types[node.id]) for node in graph.nodes}
        #: The parent of the units that are moved to the root. It has no incoming edge, so it is not scored.
        self.virtual_root = self.create_unit()
        for node in graph.nodes:
            unit = units[node.id]
            unit.is_implicit = is_implicit(node)
            for index in layer.terminal_indices[node.id]:
                terminal = self.terminals[index]
                unit.add_child(terminal, (TERMINAL_CATEGORY,))
                if unit.type == PUNCTUATION_UNIT:
                    terminal.type, terminal.character_mask = PUNCTUATION, 0
        categories: dict[tuple[int, int, bool], list[str]] = defaultdict(list)
        for edge in graph.edges:
            categories[edge.source, edge.target, edge.has_flag("remote")].append((edge.label or "").upper())
        for (source, target, is_remote), labels in categories.items():
            units[source].add_child(units[target], tuple(labels), is_remote)

    def create_unit(self, unit_type: str = FOUNDATIONAL_UNIT) -> Unit:
        """Add and return a unit without edges."""
        self.units.append(Unit(len(self.units), unit_type))
        return self.units[-1]

    def compute_yields(self) -> dict[Unit, int]:
        """Return, for each unit, the union of `character_mask` over its descendants by primary edges."""
        yields = dict.fromkeys(self.units, 0)
        for terminal in self.terminals:
            mask, stack = terminal.character_mask, [terminal]
            while stack:
                for edge in stack.pop().incoming:
                    if not edge.is_remote and mask & ~yields[edge.parent]:
                        yields[edge.parent] |= mask
                        stack.append(edge.parent)
        return yields


def build_passages(gold: Graph, system: Graph) -> tuple[Passage, Passage]:
    """Return the passages of two graphs over the same input.

    Only graphs from XML store terminal types, and corpora differ in whether `$` or `%` is a word. If one
    graph stores them, the other takes the same types, so that the score does not depend on the file format.
    """
    gold_text, system_text = (graph.input or _create_placeholder_text(graph) for graph in (gold, system))
    gold_layer = build_terminal_layer(gold, gold_text)
    system_layer = build_terminal_layer(system, system_text, gold_layer if gold_layer.is_stored else None)
    if system_layer.is_stored and not gold_layer.is_stored:
        gold_layer = build_terminal_layer(gold, gold_text, system_layer)
    return Passage(gold, gold_text, gold_layer), Passage(system, system_text, system_layer)


def _build_word_mask(form: str) -> int:
    """Return a bitmask of the offsets of the letters and digits in `form`, or of all offsets if it has none.

    Thus `well-known` has the same yield as the three tokens `well`, `-` and `known`.
    """
    full_mask = (1 << len(form)) - 1
    if form.isalnum():
        return full_mask
    return sum(1 << offset for offset, character in enumerate(form) if character.isalnum()) or full_mask


def _create_placeholder_text(graph: Graph) -> str:
    """Return a text for a graph without `input`, in which only the nodes under U edges are punctuation."""
    punctuation_ids = {edge.target for edge in graph.edges if edge.label == "U"}
    characters = {
        offset: "." if node.id in punctuation_ids else "x"
        for node in graph.nodes
        for anchor in node.anchors
        for offset in range(anchor.start, anchor.end)
    }
    return "".join(characters.get(offset, " ") for offset in range(max(characters, default=-1) + 1))
