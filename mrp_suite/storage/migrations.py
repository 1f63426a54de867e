"""The version of the storage format, and the migration from version 1, whose only difference is its names.

Each file is migrated when it is read. `model.json` records the version of the vocabularies. Each safetensors
file records its own, because a recovered run's directory contains files of both versions.

The tables are keyed by a class's package and name, and apply to its subclasses too. So a third-party parser's
keys are unchanged, while those of built-in layers inside it are migrated.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch import nn

from mrp_suite.config import resolve_plugin
from mrp_suite.config.schema import ModelConfig
from mrp_suite.errors import ModelError

FORMAT_VERSION = 2

#: Maps an old JSON key to the new one, or to the new one and the renames inside its value.
type _KeyRenames = Mapping[str, str | tuple[str, _KeyRenames]]

# The first entry that matches a prefix of the remaining key applies.
_ATTRIBUTE_RENAMES: dict[str, dict[str, str]] = {
    "mrp_suite.neural:Model": {"mix": "scalar_mix"},
    "mrp_suite.neural:BiLSTM": {"forwards": "forward_layers", "backwards": "backward_layers"},
    "mrp_suite.neural:MultitaskEncoder": {
        "embeddings": "task_embedding",
        "common": "shared_encoder",
        "own": "task_encoders",
    },
    "mrp_suite.neural:SelfAttentionEncoder": {
        "enter": "input_projection",
        "blocks": "layers",
        "leave": "output_norm",
    },
    "mrp_suite.neural:TransformerEncoderLayer": {
        "project.0": "norm",
        "project.1": "attention.query_key_value",
        "merge": "attention.output",
        "feedforward": "feed_forward",
    },
    "mrp_suite.neural:TransformerDecoderLayer": {
        "history_norm": "self_attention_norm",
        "word_norm": "cross_attention_norm",
        "history_attention": "self_attention",
        "word_attention": "cross_attention",
    },
    "mrp_suite.encoders:HuggingFaceEncoder": {"tuned": "fine_tuned_model"},
    "mrp_parsers.common:TokenEmbedder": {"tables": "embeddings"},
    "mrp_parsers.common:LemmaPrior": {"trust": "gate"},
    "mrp_parsers.tupa:TupaParser": {
        "embed": "token_embedder",
        "before_lstm": "input_mlp",
        "states": "state_encoder",
        "lexicons": "lemma_priors",
    },
    "mrp_parsers.tupa:StateEncoder": {
        "no_terminal": "null_terminal",
        "from_terminals": "terminal_projection",
        "from_numbers": "numeric_projection",
    },
    "mrp_parsers.hit_scir:HitScirParser": {"lexicons": "lemma_priors"},
    "mrp_parsers.hit_scir:StateEncoder": {
        "reader": "sentence_encoder",
        "composer": "item_encoder",
        "stack": "stack_lstm",
        "waiting": "deque_lstm",
        "buffer": "buffer_lstm",
        "history": "history_lstm",
        "actions": "action_embedding",
        "from_buffer": "buffer_projection",
        "from_state": "state_projection",
        "facts": "feature_embedding",
    },
    "mrp_parsers.hit_scir:SentenceEncoder": {"embed": "token_embedder", "input": "input_mlp"},
    "mrp_parsers.hit_scir:ItemEncoder": {
        "categories": "category_embedding",
        "sets": "edge_set_embedding",
        "from_words": "token_projection",
    },
    "mrp_parsers.graph_based:GraphNetwork": {
        "read": "sentence_encoder",
        "maker": "node_decoder",
        "condense": "token_projection",
        "embed_turns": "slot_embedding",
        "anchors": "anchor_scorer",
        "from_anchors": "anchor_projection",
        "lstm": "node_lstm",
        "properties": "property_classifier",
        "edges": "edge_scorer",
    },
    "mrp_parsers.graph_based:SentenceEncoder": {
        "embed": "token_embedder",
        "project": "input_projection",
        "sentence": "root_embedding",
        "other": "convention_embedding",
    },
    "mrp_parsers.graph_based:NodeDecoder": {
        "from_word": "token_projection",
        "embed": "class_embedding",
        "from_earlier": "history_projection",
        "from_turn": "slot_bias",
        "hidden": "mlp",
        "another": "continuation_classifier",
        "symbols": "node_classifier",
        "lexicons": "lemma_priors",
    },
    "mrp_parsers.graph_based:AnchorScorer": {"node": "node_projection", "word": "token_projection"},
    "mrp_parsers.graph_based:PropertyClassifier": {
        "hidden": "mlp",
        "values": "output_layer",
        "lexicon": "lemma_prior",
    },
    "mrp_parsers.graph_based:EdgeScorer": {
        "sources.free": "source_projections.non_tree",
        "sources.parents": "source_projections.tree",
        "sources": "source_projections",
        "targets.free": "target_projections.non_tree",
        "targets.parents": "target_projections.tree",
        "targets": "target_projections",
        "top": "top_classifier",
        "ends": "label_projection",
        "position": "position_embedding",
        "bundles": "label_classifier",
        "neighbours": "message_passing",
        "lexicon": "lemma_prior",
    },
    "mrp_parsers.graph_based:MessagePassingLayer": {"messages": "message_mlp", "update": "update_mlp"},
    "mrp_parsers.stack_transformer:StackTransformerNetwork": {
        "embed_words": "token_embedder",
        "project": "input_projection",
        "no_word": "null_token",
        "encoder": "encoder_layers",
        "after_encoder": "encoder_norm",
        "embed_states": "state_embedder",
        "links": "arc_scorer",
        "decoder": "decoder_layers",
        "after_decoder": "decoder_norm",
        "outputs": "output_embedding",
        "lexicons": "lemma_priors",
    },
    "mrp_parsers.stack_transformer:StateEmbedder": {
        "actions": "action_embedding",
        "from_actions": "action_projection",
        "from_words": "token_projection",
        "numbers": "count_embedding",
    },
    "mrp_parsers.stack_transformer:ActionEmbedding": {"parts": "weight"},
    "mrp_parsers.stack_transformer:ArcScorer": {
        "ends": "mlp",
        "by_distance": "distance_bias",
        "from_readings": "feature_projection",
    },
}

_TOKEN_RENAMES: _KeyRenames = {"words": ("tokens", {"repeated": "frequent_counts"})}
_CLASSIFIER_RENAMES: _KeyRenames = {
    **_TOKEN_RENAMES,
    "inventory": ("labels", {"labels": "node_labels", "nodes_per_word": "max_nodes_per_token"}),
    "label_entries": "label_lemma_counts",
    "property_entries": "property_lemma_counts",
}
_VOCABULARY_RENAMES: dict[str, _KeyRenames] = {
    "mrp_parsers.tupa:TupaParser": _CLASSIFIER_RENAMES,
    "mrp_parsers.hit_scir:HitScirParser": _CLASSIFIER_RENAMES,
    "mrp_parsers.graph_based:GraphBasedParser": {
        **_TOKEN_RENAMES,
        "symbols": "node_classes",
        "bundles": "edge_label_sets",
        "most_nodes_per_place": "max_nodes_per_token",
        "most_anchors": "max_anchors",
        "entries": "lemma_counts",
    },
    "mrp_parsers.stack_transformer:StackTransformerParser": {**_TOKEN_RENAMES, "entries": "lemma_counts"},
}

_TRAINER_STATE_RENAMES: _KeyRenames = {
    "data": "data_digest",
    "batch": "batch_index",
    "loss": "loss_sum",
    "steps": "step_count",
    "processes": "world_size",
}


def check_format_version(version: int, path: Path) -> None:
    """Raise `ModelError` if `version`, read from `path`, is newer than `FORMAT_VERSION`."""
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{path} has format version {version}, above the supported {FORMAT_VERSION}; "
            "upgrade MRP Suite to open it"
        )


def migrate_weight_key(key: str, model: nn.Module) -> str:
    """Return the current name of a version-1 state-dict key, by walking the submodules of `model`."""
    migrated: list[str] = []
    remaining = key.split(".")
    module: object = model
    while remaining and isinstance(module, nn.Module):
        for old_name, new_name in _find_renames(_ATTRIBUTE_RENAMES, type(module)).items():
            old_segments = old_name.split(".")
            if remaining[: len(old_segments)] == old_segments:
                remaining[: len(old_segments)] = new_name.split(".")
                break
        migrated.append(remaining.pop(0))
        module = getattr(module, migrated[-1], None)
    return ".".join(migrated + remaining)


def migrate_vocabularies(vocabularies: Mapping[str, Any], model_config: ModelConfig) -> dict[str, Any]:
    """Return version-1 vocabularies, by task name, with the current keys in the same order.

    This is idempotent, because a run can be killed between writing its vocabularies and their version.
    """
    migrated = dict(vocabularies)
    for name, task_config in model_config.tasks.items():
        parser_type, _ = resolve_plugin("parser", task_config.parser)
        migrated[name] = _rename_keys(vocabularies[name], _find_renames(_VOCABULARY_RENAMES, parser_type))
    return migrated


def migrate_trainer_state(fields: Any) -> Any:
    """Return the JSON object of a version-1 checkpoint's trainer state with the current keys."""
    return _rename_keys(fields, _TRAINER_STATE_RENAMES)


def _find_renames[T](table: Mapping[str, Mapping[str, T]], cls: type) -> Mapping[str, T]:
    for base in cls.__mro__:
        package = ".".join(base.__module__.split(".")[:2])
        if renames := table.get(f"{package}:{base.__name__}"):
            return renames
    return {}


def _rename_keys(value: Any, renames: _KeyRenames) -> Any:
    if not renames or not isinstance(value, dict):
        return value
    renamed = {}
    for key, item in value.items():
        rename = renames.get(key, key)
        new_key, nested_renames = rename if isinstance(rename, tuple) else (rename, {})
        renamed[new_key] = _rename_keys(item, nested_renames)
    return renamed
