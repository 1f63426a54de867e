"""TUPA's action ids: transitions, followed by node labels, properties and attributes."""

from itertools import accumulate, pairwise

from mrp_parsers.common.labels import ClassifierType, LabelVocabulary, NameValuePair

# Transitions without an edge label come first, so that their ids are the same in every model.
SHIFT, REDUCE, SWAP, FINISH, LABEL, PROPERTY, ATTRIBUTE = range(7)
_UNLABELED_NAMES = ("SHIFT", "REDUCE", "SWAP", "FINISH", "LABEL", "PROPERTY", "ATTRIBUTE")
# Types of edge transition.
NODE, CHILD, LEFT_EDGE, RIGHT_EDGE = range(4)
_EDGE_TYPE_NAMES = ("NODE", "CHILD", "LEFT-EDGE", "RIGHT-EDGE")

# Edge label ids of the intermediate graph. The vocabulary's labels follow in alphabetical order.
ANCHOR, TOP = range(2)
_VIRTUAL_LABELS = ("<anchor>", "<top>")


class ActionSpace:
    """Assigns a contiguous range of action ids to each `ClassifierType`."""

    def __init__(self, vocabulary: LabelVocabulary) -> None:
        self.vocabulary = vocabulary
        self.edge_labels = [*_VIRTUAL_LABELS, *vocabulary.edge_labels]
        label_count = len(self.edge_labels)
        #: The id of an edge transition is `edge_offsets[edge_type] + label_id`.
        self.edge_offsets = [
            len(_UNLABELED_NAMES) + edge_type * label_count for edge_type in range(len(_EDGE_TYPE_NAMES))
        ]
        sizes = [self.edge_offsets[-1] + label_count]
        sizes += (len(vocabulary.node_labels), len(vocabulary.properties), len(vocabulary.attributes))
        self.ranges = [range(*bounds) for bounds in pairwise(accumulate(sizes, initial=0))]
        _, label_actions, property_actions, attribute_actions = self.ranges
        self.edge_label_to_id = {
            label: index for index, label in enumerate(vocabulary.edge_labels, len(_VIRTUAL_LABELS))
        }
        self.label_to_action = dict(zip(vocabulary.node_labels, label_actions, strict=True))
        self.property_to_action = dict(zip(vocabulary.properties, property_actions, strict=True))
        self.attribute_to_action = dict(zip(vocabulary.attributes, attribute_actions, strict=True))
        self._pairs = [*vocabulary.properties, *vocabulary.attributes]

    def split_edge_action(self, action: int) -> tuple[int, int]:
        """Return the edge type and the label id of an edge transition."""
        return divmod(action - self.edge_offsets[0], len(self.edge_labels))

    def get_node_label(self, action: int) -> str:
        """Return the node label that `action` assigns."""
        return self.vocabulary.node_labels[action - self.ranges[ClassifierType.LABEL].start]

    def get_pair(self, action: int) -> NameValuePair:
        """Return the property or attribute that `action` assigns."""
        return self._pairs[action - self.ranges[ClassifierType.PROPERTY].start]

    def get_name(self, action: int) -> str:
        """Return the readable name of `action`."""
        if action < len(_UNLABELED_NAMES):
            return _UNLABELED_NAMES[action]
        if action in self.ranges[ClassifierType.TRANSITION]:
            edge_type, label_id = self.split_edge_action(action)
            return f"{_EDGE_TYPE_NAMES[edge_type]}({self.edge_labels[label_id] or ''})"
        if action in self.ranges[ClassifierType.LABEL]:
            return self.get_node_label(action)
        return "=".join(self.get_pair(action))
