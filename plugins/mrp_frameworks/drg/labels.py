"""The node and edge types of a DRG, which their labels determine, and the copy policies of those labels."""

import re
from functools import lru_cache

from mrp_frameworks.drg.constants import get_constant_type
from mrp_suite.graph import Edge, Node
from mrp_suite.graph.transforms.copying import NUMBER_RULE, WORD_RULES, CopyPolicy, build_multiword_rules
from mrp_suite.graph.transforms.templates import CopyRule

#: The label of the edge from a box to each of its members.
MEMBERSHIP_LABEL = "in"
#: In an encoded graph, the prefix of an edge label or property name that replaces a role node.
ROLE_PREFIX = ":"
#: The prefix of a property name whose constant is the role's first argument rather than its second.
INVERSE_PREFIX = "^"
PARTICIPANTS = ('"speaker"', '"hearer"')

_SYNSET = re.compile(r".+\.[a-z]\.\d+")
# `time.n.08` and "now" denote tense, so they are not copied even if the sentence has those words.
_CONCEPT_POLICY = CopyPolicy(r"(?!time\.n\.08$)(.+)\.[a-z]\.\d+", WORD_RULES + build_multiword_rules("_-"))
_STRING_RULES = tuple(CopyRule(source, "lower", "~") for source in ("forms", "tokens", "lemmas"))
_CONSTANT_POLICY = CopyPolicy(
    r'"(?!(?:now|speaker|hearer|[-+?])")(.+)"',
    (NUMBER_RULE, *_STRING_RULES),
    get_value_type=get_constant_type,
)
_UNIT_POLICY = CopyPolicy(_CONSTANT_POLICY.pattern, (CopyRule("lemmas", "lower", "~"), *_STRING_RULES))
_NAME_ROLE, _UNIT_ROLE = ROLE_PREFIX + "Name", ROLE_PREFIX + "Unit"


def is_box(node: Node) -> bool:
    """Return whether `node` is a box, which has no label."""
    return node.label is None


def is_concept(node: Node) -> bool:
    """Return whether `node` is labeled with a WordNet synset, such as `cat.n.01`."""
    return _is_synset(node.label)


@lru_cache(maxsize=2**14)
def _is_synset(label: str | None) -> bool:
    return bool(label and _SYNSET.fullmatch(label))


def is_constant(node: Node) -> bool:
    """Return whether `node` has a quoted label, such as `"now"`."""
    return (node.label or "").startswith('"')


def is_role(node: Node) -> bool:
    """Return whether `node` is a semantic role or an operator, such as `Agent` or `EQU`."""
    return bool(node.label) and not is_concept(node) and not is_constant(node)


def is_role_edge(edge: Edge) -> bool:
    """Return whether `edge` of an encoded graph replaces a role node."""
    return (edge.label or "").startswith(ROLE_PREFIX)


def get_box_edge_violation(source: Node, target: Node, is_membership: bool) -> str | None:
    """Check that a labeled edge starts at a box and, unless it is a membership edge, ends at one.

    Returns:
        A description of the violation, or None if the edge is valid.
    """
    if not is_box(source):
        return "does not start at a box"
    return None if is_membership or is_box(target) else "does not end at a box"


def get_label_copy_policy(node: Node, new_role: str | None = None) -> CopyPolicy | None:
    """Return the copy policy of the label of `node`, or None if the label is never copied.

    Args:
        node: A node of an encoded graph. If it has a name, its tokens are the name and not its concept.
        new_role: A property name to treat as if `node` already had it.
    """
    if is_constant(node):
        return _CONSTANT_POLICY
    return None if _NAME_ROLE in (new_role, *node.properties) else _CONCEPT_POLICY


def get_value_copy_policy(property_name: str) -> CopyPolicy | None:
    """Return the copy policy of the values of `property_name`, or None if they are never copied."""
    if property_name == _UNIT_ROLE:
        return _UNIT_POLICY
    return _CONSTANT_POLICY if property_name.startswith((ROLE_PREFIX, INVERSE_PREFIX)) else None
