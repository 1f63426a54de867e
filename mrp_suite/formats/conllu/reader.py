"""Conversion of a CoNLL-U sentence to a companion graph."""

import re
from typing import Any

from mrp_suite.errors import DataError, Location
from mrp_suite.formats.anchoring import anchor_tokens
from mrp_suite.formats.base import ReadOptions, attach_location, mark_auto_id
from mrp_suite.formats.conllu.columns import STANDARD_COLUMNS, Row, parse_row
from mrp_suite.formats.lines import Block
from mrp_suite.graph import Anchor, Edge, Flavor, Graph, Node

#: The key in the `extra` of a graph or node for the CoNLL-U data that MRP has no field for.
EXTRA_KEY = "conllu"
#: The node properties that have their own column; all others go into FEATS.
TAG_PROPERTIES = ("lemma", "upos", "xpos")
METADATA_PATTERN = re.compile(r"#\s*(sent_id|text|language)\s*=\s?(.*)", re.DOTALL)
# The shared task's companion files start a sentence with `#ID`.
_BARE_ID_PATTERN = re.compile(r"#(\S+)")


def parse_sentence(block: Block, position: int, columns: tuple[str, ...], options: ReadOptions) -> Graph:
    """Build a graph with a node per word and an edge per basic dependency; other data goes into `extra`.

    Args:
        block: The comment lines and word lines of the sentence.
        position: The 1-based position of the sentence in its file, which is its default id.
        columns: The column names, in file order.
        options: Supplies `texts`, which take precedence over `# text`.

    Raises:
        DataError: A line is malformed, or the tokens do not match the text.
    """
    comments = [line.rstrip() for _, line in block if line.startswith("#")]
    metadata = {match[1]: match[2] for match in map(METADATA_PATTERN.fullmatch, comments) if match}
    if sum(line.startswith("# sent_id ") for line in comments) > 1:
        raise DataError("this sentence has no words before the next sent_id", block[0][0])
    bare_id_match = _BARE_ID_PATTERN.fullmatch(comments[0]) if len(comments) == 1 else None
    explicit_id = metadata.get("sent_id", "").strip() or (bare_id_match and bare_id_match[1])
    language = metadata.get("language", "").strip() or None
    graph = Graph(explicit_id or str(position), Flavor.BILEXICAL, "ud", 1.1, language=language)
    rows = [
        (location, parse_row(line, columns, location)) for location, line in block if not line.startswith("#")
    ]
    word_rows = [(location, row) for location, row in rows if row.id.isdecimal()]
    for location, row in word_rows:
        _add_word(graph, row, len(word_rows), location)
    with attach_location(block[0][0], graph.id):
        _add_anchors(graph, [row for _, row in rows], options.texts.get(graph.id, metadata.get("text")))
    extra: dict[str, Any] = {}
    if comments != build_default_comments(graph):
        extra["comments"] = comments
    if columns != STANDARD_COLUMNS:
        extra["columns"] = list(columns)
    if non_word_rows := [[*row[:-1], *row.custom] for _, row in rows if not row.id.isdecimal()]:
        extra["rows"] = non_word_rows
    graph.extra = {EXTRA_KEY: extra} if extra else None
    if not explicit_id:
        mark_auto_id(graph)
    return graph


def get_conllu_extra(element: Graph | Node) -> dict[str, Any]:
    """Return the CoNLL-U data that the reader stored in `element.extra`."""
    extra: dict[str, Any] = (element.extra or {}).get(EXTRA_KEY, {})
    return extra


def build_default_comments(graph: Graph) -> list[str]:
    """Return the comment lines for the id, language and text of `graph`."""
    metadata = {"sent_id": graph.id, "language": graph.language, "text": graph.input}
    return [f"# {key} = {value}" for key, value in metadata.items() if value is not None]


def get_default_misc(span: Anchor, text: str) -> str:
    """Return the MISC value that `text` implies for the token at `span`: `SpaceAfter=No` or `_`."""
    return "SpaceAfter=No" if text[span.end : span.end + 1].strip() else "_"


def _add_word(graph: Graph, row: Row, word_count: int, location: Location) -> None:
    node = Node(len(graph.nodes) + 1, row.form)
    if int(row.id) != node.id:
        hint = "check for a missing or extra blank line"
        raise DataError(f"expected word {node.id} but found {row.id}; {hint}", location)
    for name, value in zip(TAG_PROPERTIES, (row.lemma, row.upos, row.xpos), strict=True):
        if value != "_" or (name == "lemma" and row.form == "_"):
            node.properties.append(name)
            node.values.append(value)
    extra: dict[str, Any] = {"deps": row.deps}
    features = [feature.partition("=") for feature in row.feats.split("|")]
    if all(separator and name not in TAG_PROPERTIES for name, separator, _ in features):
        node.properties += [name for name, _, _ in features]
        node.values += [value for _, _, value in features]
    else:
        extra["feats"] = row.feats
    if row.head != "_" and not (row.head.isdecimal() and int(row.head) <= word_count):
        raise DataError(f"HEAD must be `_` or in the range 0 to {word_count}, got {row.head!r}", location)
    if row.head == "0":
        graph.tops.append(node.id)
    if row.head not in ("0", "_"):
        graph.edges.append(Edge(int(row.head), node.id, None if row.deprel == "_" else row.deprel))
    extra = {name: value for name, value in extra.items() if value != "_"}
    if row.deprel != {"0": "root", "_": "_"}.get(row.head, row.deprel):
        extra["deprel"] = row.deprel
    if row.custom:
        extra["custom"] = list(row.custom)
    node.extra = {EXTRA_KEY: extra} if extra else None
    graph.nodes.append(node)


def _add_anchors(graph: Graph, rows: list[Row], text: str | None) -> None:
    """Set `graph.input` and anchor every node; if `text` is None, reconstruct it from `SpaceAfter`."""
    tokens = _group_words_by_token(rows, graph.nodes)
    if text is None:
        forms = (row.form + ("" if "SpaceAfter=No" in row.misc.split("|") else " ") for row, _ in tokens)
        text = "".join(forms).removesuffix(" ")
    graph.input = text
    misc_by_id = {int(row.id): row.misc for row in rows if row.id.isdecimal()}
    for (_, nodes), span in zip(tokens, _anchor_forms([row.form for row, _ in tokens], text), strict=True):
        for node, anchor in zip(nodes, _anchor_words_in_token(nodes, span, text), strict=True):
            node.anchors = [anchor]
            # MISC is stored only if the text does not imply it.
            if (misc := misc_by_id[node.id]) != (get_default_misc(span, text) if len(nodes) == 1 else "_"):
                node.extra = {EXTRA_KEY: {**get_conllu_extra(node), "misc": misc}}


def _group_words_by_token(rows: list[Row], nodes: list[Node]) -> list[tuple[Row, list[Node]]]:
    tokens = []
    previous_id = 0
    for row in rows:
        first_id, _, last_id = row.id.partition("-")
        if "." in first_id or (not last_id and int(first_id) <= previous_id):
            continue
        if int(first_id) != previous_id + 1 or not int(first_id) <= int(last_id or first_id) <= len(nodes):
            raise DataError(f"the range {row.id} does not match the words that follow it")
        previous_id = int(last_id or first_id)
        tokens.append((row, nodes[int(first_id) - 1 : previous_id]))
    return tokens


def _anchor_forms(forms: list[str], text: str) -> list[Anchor]:
    """Anchor the tokens. A whitespace token (spaCy) gets a possibly empty span just before the next token."""
    spans = iter(anchor_tokens((form for form in forms if not form.isspace()), text))
    token_spans = [None if form.isspace() else next(spans) for form in forms]
    anchors: list[Anchor] = []
    for index, span in enumerate(token_spans):
        if span is None:
            end = next((next_span.start for next_span in token_spans[index:] if next_span), len(text))
            span = Anchor(max(anchors[-1].end if anchors else 0, end - len(forms[index])), end)
        anchors.append(span)
    return anchors


def _anchor_words_in_token(words: list[Node], span: Anchor, text: str) -> list[Anchor]:
    """Split `span` among words that concatenate to the token (do + n't); others (zu + dem) share it."""
    if len(words) == 1:
        return [span]
    try:
        subspans = anchor_tokens((word.label or "" for word in words), text[span.start : span.end])
    except DataError:
        return [span] * len(words)
    return [Anchor(span.start + subspan.start, span.start + subspan.end) for subspan in subspans]
