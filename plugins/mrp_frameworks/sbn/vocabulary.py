"""The closed vocabularies of SBN as of PMB 5.0.0, and the labels of its graphs."""

import re

from mrp_suite.graph import Edge, Node

FRAMEWORK_NAME = "sbn"
BOX_LABEL = "box"
#: The label of the edge from a box to each of its concepts.
MEMBER_LABEL = "member"
CONTINUATION = "CONTINUATION"
TIME_CONCEPT = "time.n.08"
#: The most general concept, which replaces a missing one.
DEFAULT_CONCEPT = "entity.n.01"

# The official reader matches both patterns against a prefix of the token.
CONCEPT_PATTERN = re.compile(r".+\.[nvarx]\.\d+")
INDEX_PATTERN = re.compile(r"[-+<>]\d+")

BOX_OPERATORS = frozenset({
    "ALTERNATION", "ATTRIBUTION", "COMMENTARY", "CONDITION", "CONJUNCTION", "CONSEQUENCE", "CONTINUATION",
    "CONTRAST", "ELABORATION", "EXPLANATION", "NECESSITY", "NEGATION", "POSSIBILITY", "PRECONDITION",
    "RESULT", "SOURCE",
})  # fmt: skip
OPERATORS = frozenset({
    "ANA", "APX", "BOT", "EPR", "EQU", "ESU", "LEQ", "LES", "MOR", "NEQ", "STI", "STO", "SXN", "SXP", "SXY",
    "SY1", "SY2", "SZN", "SZP", "TAB", "TCT", "TIN", "TOP", "TPR", "TSU",
})  # fmt: skip
ROLES = frozenset({
    "Affectee", "Affector", "Agent", "Asset", "Attribute", "AttributeOf", "Bearer", "Beneficiary", "Cause",
    "Causer", "ClockTime", "Co-Agent", "Co-Patient", "Co-Theme", "Colour", "ColourOf", "Consumer",
    "Content", "ContentOf", "Context", "Creator", "DayOfMonth", "DayOfWeek", "Decade", "Degree",
    "Destination", "Duration", "Equal", "Experiencer", "Extent", "FeatureOf", "Finish", "Frequency", "Goal",
    "Instance", "InstanceOf", "Instrument", "Location", "MadeOf", "Manner", "Material", "Measure",
    "MonthOfYear", "Name", "Of", "Operand", "Order", "Owner", "Part", "PartOf", "Participant", "Path",
    "Patient", "Pivot", "Player", "Precondition", "Product", "Proposition", "Quantity", "QuantityOf",
    "Recipient", "Result", "Role", "Source", "Start", "Stimulus", "Sub", "SubOf", "Theme", "Time", "Title",
    "Topic", "Unit", "User", "Value", "YearOfCentury",
})  # fmt: skip
#: The labels that take a concept as their first argument.
RELATIONS = ROLES | OPERATORS
#: By inverted role: the role that states the same in the other direction. `MadeOf`, for one, is not inverted.
NORMAL_ROLES = {f"{role}Of": role for role in ("Attribute", "Colour", "Content", "Instance", "Part", "Sub")}


def is_box(node: Node) -> bool:
    """Return whether `node` is a box. All other nodes of an SBN graph are concepts."""
    return node.label == BOX_LABEL


def is_clause_head(token: str) -> bool:
    """Return whether `token` is a concept or a box operator, either of which starts a clause."""
    return token in BOX_OPERATORS or bool(CONCEPT_PATTERN.match(token))


def build_edge(source: int, target: int, label: str) -> Edge:
    """Return an edge in the direction in which it is written, with `normal` set if its role is inverted."""
    return Edge(source, target, label, NORMAL_ROLES.get(label))
