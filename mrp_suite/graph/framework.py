"""The framework contract: constraints, reversible transforms, and hooks for validation and scoring."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar, Literal

from msgspec import UNSET, UnsetType

from mrp_suite import registry
from mrp_suite.config import Settings
from mrp_suite.errors import ConfigError
from mrp_suite.graph.confidence import propagate_confidence
from mrp_suite.graph.constraints import Constraints, Fallbacks
from mrp_suite.graph.editing import clear_anchors
from mrp_suite.graph.lexicon import Lexicon
from mrp_suite.graph.model import Flavor, Graph, Token
from mrp_suite.graph.repair import mark_repaired, repair_graph
from mrp_suite.graph.rules import NoRepeatedNodes, Rule
from mrp_suite.graph.transforms.acyclic import BreakCycles
from mrp_suite.graph.transforms.anchoring import TokenAnchors
from mrp_suite.graph.transforms.base import Transform
from mrp_suite.graph.transforms.placeholders import Placeholders

__all__ = ["Framework", "FrameworkSettings", "Transform", "find_framework"]

_MAX_RULE_PASSES = 3


class FrameworkSettings(Settings, frozen=True):
    """The settings that every framework has."""

    #: Whether a minimum feedback arc set is reversed, and restored after parsing, or dropped.
    cycles: Literal["reverse", "drop"] = "reverse"
    #: The name or the file of a lexicon. Unset, it is not serialized, so that config digests stay valid.
    lexicon: str | UnsetType = UNSET


class Framework:
    """Base class of framework plugins, and the default for a framework without a plugin.

    An encoded graph is acyclic, and each of its anchors is one token. A node's first anchor is its head
    token, from which a parser creates the node; its other anchors follow in text order.
    """

    settings_type: ClassVar[type[FrameworkSettings]] = FrameworkSettings
    #: The name under which the plugin is registered.
    name: ClassVar[str] = ""
    #: A `Flavor`, or its integer value.
    flavor: ClassVar[int | None] = None
    constraints: ClassVar[Constraints] = Constraints()
    fallbacks: ClassVar[Fallbacks] = Fallbacks()
    #: What the MRP metric's node mapping must preserve: nothing, node order, or leaves and dominance.
    mapping_restriction: ClassVar[Literal["order", "dominance"] | None] = None
    #: The import path, as `module:Class`, of a subclass of `mrp_suite.text.alignment_rules.AlignmentRules`.
    #: It is imported only when graphs are aligned.
    alignment_rules: ClassVar[str | None] = None
    #: The import path, as `module:function`, of a function that returns a graph's text for `--to tree`, or
    #: None to select the generic indented tree.
    tree_formatter: ClassVar[str | None] = None
    #: The inventory that `rules` may use; see `set_lexicon`.
    lexicon: Lexicon | None = None

    def __init__(self, settings: FrameworkSettings | None = None) -> None:
        self.settings = settings or self.settings_type()

    @cached_property
    def transforms(self) -> Sequence[Transform]:
        """The transforms that `encode` applies, in order."""
        return TokenAnchors(), Placeholders(), BreakCycles(self.settings.cycles)

    @cached_property
    def rules(self) -> Sequence[Rule]:
        """The well-formedness rules, in the order in which `enforce_rules` applies them."""
        return (NoRepeatedNodes(),)

    def set_lexicon(self, lexicon: Lexicon) -> None:
        """Enable the rules that need `lexicon`.

        Raises:
            ConfigError: `lexicon` belongs to another framework.
        """
        if lexicon.framework != self.name:
            raise ConfigError(f"the framework {self.name} cannot use a lexicon for {lexicon.framework}")
        self.lexicon = lexicon
        vars(self).pop("rules", None)

    @cached_property
    def encoded_constraints(self) -> Constraints:
        """The constraints on encoded graphs, which parsers follow."""
        constraints = self.constraints
        for transform in self.transforms:
            constraints = transform.constrain(constraints)
        return constraints

    def apply_mrp_conventions(self, graph: Graph, dropped_counts: Counter[str] | None = None) -> Graph:
        """Reduce a graph to the form of the 2020 shared task, e.g. without AMR's `:wiki`.

        Alignments are kept, because training needs them; see `remove_alignments`.

        Args:
            graph: A structurally valid graph, which is not modified.
            dropped_counts: Incremented for each removed item, under a plural description.

        Returns:
            `graph` itself if nothing has to be removed, otherwise a reduced copy.
        """
        return graph

    def remove_alignments(self, graph: Graph, dropped_counts: Counter[str] | None = None) -> Graph:
        """Remove the anchors of a graph whose flavor is `Flavor.UNANCHORED`.

        Args:
            graph: A graph of any flavor, which is not modified.
            dropped_counts: Incremented for each node and edge that had an alignment.

        Returns:
            `graph` itself if it has another flavor or no anchors, otherwise a copy without anchors.
        """
        if (graph.flavor if self.flavor is None else self.flavor) != Flavor.UNANCHORED:
            return graph
        aligned_edge_count = sum(bool(edge.anchors) for edge in graph.edges)
        if not aligned_edge_count and not any(node.anchors or node.anchorings for node in graph.nodes):
            return graph
        if dropped_counts is not None:
            for node in graph.nodes:
                dropped_counts["alignments of nodes"] += bool(node.anchors or any(node.anchorings))
            if graph.edges:
                dropped_counts["alignments of edges"] += aligned_edge_count
        graph = graph.copy()
        clear_anchors(graph)
        return graph

    def remove_token_metadata(self, graph: Graph) -> None:
        """Remove, in place, the entries of `graph.extra` that become stale when `graph.input` is replaced."""

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> Graph:
        """Apply `transforms` to a copy of a gold graph.

        Args:
            graph: An anchored or aligned graph, which is not modified.
            tokens: The tokens of `graph.input`.

        Returns:
            The encoded graph, which is the training target of a parser.
        """
        graph = self.apply_mrp_conventions(graph).copy()
        for transform in self.transforms:
            transform.encode(graph, tokens)
        for node in graph.nodes:
            node.anchorings = []
        return graph

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> Graph:
        """Invert `transforms` on a copy of a parser's output, and repair it.

        Args:
            graph: An encoded graph, which may violate any constraint and is not modified.
            tokens: The tokens of `graph.input`.

        Returns:
            A graph that satisfies the hard constraints. Its nodes keep their anchors in every flavor.
        """
        input_graph, graph = graph, graph.copy()
        graph.framework = self.name or graph.framework
        graph.flavor = graph.flavor if self.flavor is None else self.flavor
        # Repair twice: the transforms expect a valid encoded graph, and their output may be invalid.
        encoded_constraints, decoded_constraints = self._hard_constraints
        repair_graph(graph, tokens, encoded_constraints, self.fallbacks)
        was_valid = (
            graph.tops == input_graph.tops
            and graph.nodes == input_graph.nodes
            and graph.edges == input_graph.edges
        )
        for transform in reversed(self.transforms):
            with propagate_confidence(graph):
                transform.decode(graph, tokens)
        # The second repair also merges the anchors of valid output, so only a change of size counts.
        size = len(graph.nodes), len(graph.edges)
        repair_graph(graph, tokens, decoded_constraints, self.fallbacks)
        if not was_valid or size != (len(graph.nodes), len(graph.edges)):
            mark_repaired(graph)
        _renumber_nodes(graph)
        return graph

    def enforce_rules(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Correct, in place, the result of `decode` for a parser's output so that it satisfies `rules`.

        This is separate from `decode`, which must restore even a gold graph that violates a rule.
        """
        # One repair can violate another rule, so all are applied again after a change.
        for _ in range(_MAX_RULE_PASSES):
            if not sum(rule.repair(graph, tokens) for rule in self.rules):
                break
            repair_graph(graph, tokens, self._hard_constraints[1], self.fallbacks)
            mark_repaired(graph)
            _renumber_nodes(graph)

    def warnings(self, graph: Graph) -> Iterator[str]:
        """Yield a message for each violation of a framework rule that `Constraints` cannot express."""
        for rule in self.rules:
            yield from rule.find_violations(graph)

    @cached_property
    def _hard_constraints(self) -> tuple[Constraints, Constraints]:
        return self.encoded_constraints.get_hard_constraints(), self.constraints.get_hard_constraints()


def _renumber_nodes(graph: Graph) -> None:
    if graph.flavor in (None, Flavor.BILEXICAL):  # bilexical nodes are in token order
        graph.nodes.sort(key=lambda node: node.anchors)
    new_ids = {node.id: index for index, node in enumerate(graph.nodes)}
    graph.tops = [new_ids[top] for top in graph.tops]
    for node in graph.nodes:
        node.id = new_ids[node.id]
    for edge in graph.edges:
        edge.source, edge.target = new_ids[edge.source], new_ids[edge.target]


def find_framework(name: str | None) -> Framework:
    """Return the plugin `name` with default settings, or an unconstrained `Framework` if there is none."""
    if name is None or name not in registry.list_names("framework"):
        return Framework()
    framework: Framework = registry.load("framework", name)()
    return framework
