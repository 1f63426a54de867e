"""A head-selection parser: it predicts each token's node label, head and edge label."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from mrp_suite.config import Count, Settings
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.anchors import covered_tokens
from mrp_suite.graph.constraints import Constraints
from mrp_suite.neural.parser import Example, Parser
from mrp_suite.transitions.replay import OracleError

type Vocabulary = dict[str, list[str | None]]

NO_NODE, IGNORE_INDEX = 0, -100


class HeadSelectorSettings(Settings, frozen=True):
    hidden_size: Count = 64


class HeadSelector(Parser[Tensor]):
    """A token that is its own head is a top. The predictions are independent, so `beam` is unused."""

    settings_type = HeadSelectorSettings

    def __init__(
        self, settings: HeadSelectorSettings, constraints: Constraints, vocabulary: Vocabulary, width: int
    ) -> None:
        super().__init__()
        self.node_labels, self.edge_labels = vocabulary["nodes"], vocabulary["edges"]
        hidden_size = settings.hidden_size
        self.hidden = nn.Sequential(nn.Linear(width, hidden_size), nn.Tanh())
        self.node = nn.Linear(hidden_size, 1 + len(self.node_labels))
        self.head = nn.Linear(hidden_size, hidden_size)
        self.edge = nn.Linear(hidden_size, len(self.edge_labels))

    @classmethod
    def build_vocabulary(cls, settings: HeadSelectorSettings, examples: Sequence[Example]) -> Vocabulary:
        # Encoded labels are placeholders such as {lemma}, so they are few and generalize to unseen words.
        return {
            "nodes": list(dict.fromkeys(node.label for graph, _ in examples for node in graph.nodes)),
            "edges": list(dict.fromkeys(edge.label for graph, _ in examples for edge in graph.edges)),
        }

    def prepare(self, example: Example) -> Tensor:
        """Return each token's node label, head and edge label as indices, of shape `(token_count, 3)`."""
        graph, tokens = example
        token_indices = {
            node.id: index for node in graph.nodes for index in covered_tokens(node.anchors[:1], tokens)
        }
        if len(set(token_indices.values())) < len(graph.nodes):
            raise OracleError("a node is unanchored or shares its head token")
        if len({edge.target for edge in graph.edges}) < len(graph.edges):
            raise OracleError("a node has two heads")
        targets = torch.tensor([[NO_NODE, IGNORE_INDEX, IGNORE_INDEX]] * len(tokens))
        for node in graph.nodes:
            targets[token_indices[node.id], 0] = 1 + self.node_labels.index(node.label)
            targets[token_indices[node.id], 1] = token_indices[node.id]
        for edge in graph.edges:
            targets[token_indices[edge.target], 1] = token_indices[edge.source]
            targets[token_indices[edge.target], 2] = self.edge_labels.index(edge.label)
        return targets

    def loss(self, vectors: Tensor, batch: Sequence[Tensor]) -> Tensor:
        lengths = [len(targets) for targets in batch]
        gold = pad_sequence(list(batch), batch_first=True, padding_value=IGNORE_INDEX).to(vectors.device)
        losses = [
            nn.functional.cross_entropy(logits.mT, targets, ignore_index=IGNORE_INDEX, reduction="sum")
            for logits, targets in zip(self._compute_logits(vectors, lengths), gold.unbind(2), strict=True)
        ]
        return torch.stack(losses).sum() / sum(lengths)

    def decode(self, vectors: Tensor, sentences: Sequence[Sequence[Token]], beam: int) -> list[Graph]:
        all_logits = self._compute_logits(vectors, [len(tokens) for tokens in sentences])
        predictions = torch.stack([logits.argmax(2) for logits in all_logits], 2).tolist()
        return [self._build_graph(tokens, rows) for tokens, rows in zip(sentences, predictions, strict=True)]

    def _compute_logits(self, vectors: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor, Tensor]:
        """Return node label, head and edge label logits, each `(batch_size, token_count, class_count)`."""
        hidden = self.hidden(vectors)
        padding_mask = torch.arange(vectors.shape[1]) >= torch.tensor(lengths)[:, None]
        head_logits = self.head(hidden) @ hidden.mT
        head_logits = head_logits.masked_fill(padding_mask[:, None].to(vectors.device), -torch.inf)
        return self.node(hidden), head_logits, self.edge(hidden)

    def _build_graph(self, tokens: Sequence[Token], predictions: list[list[int]]) -> Graph:
        """Return the predicted graph. It need not be valid, because the framework repairs it."""
        graph = Graph("")
        for index, (label, head, edge_label) in enumerate(predictions[: len(tokens)]):
            if label == NO_NODE:
                continue
            graph.nodes.append(Node(index, self.node_labels[label - 1], anchors=[tokens[index].anchor]))
            if head == index:
                graph.tops.append(index)
            elif predictions[head][0] != NO_NODE:
                graph.edges.append(Edge(head, index, self.edge_labels[edge_label]))
        return graph
