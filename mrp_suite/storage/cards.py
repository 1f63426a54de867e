"""Model cards, generated from a saved model's settings."""

import json
from collections.abc import Mapping, Sequence

from mrp_suite.config import Section
from mrp_suite.config.schema import ModelConfig
from mrp_suite.utils.tables import format_text_table


def get_plugin_name(section: Section | str) -> str:
    """Return the plugin that a config section names."""
    return section if isinstance(section, str) else str(section["type"])


def describe_encoder(encoder: Section) -> str:
    """Return the name, revision and kind of fine-tuning of a `model.encoder` section."""
    if rank := encoder.get("adapter_rank"):
        fine_tuning = f"adapters of rank {rank}"
    else:
        fine_tuning = "fine-tuned" if encoder.get("train_parameters") else "frozen"
    return ", ".join(
        filter(None, [encoder.get("model_name", encoder["type"]), encoder.get("revision"), fine_tuning])
    )


def render_model_card(name: str, settings: ModelConfig, sections: Mapping[str, str] | None = None) -> str:
    """Return a model's card as Markdown.

    Args:
        name: The name by which `mrp predict` finds the model.
        settings: The model's settings.
        sections: Further sections, such as scores or terms, as Markdown by heading.
    """
    task_rows: list[Sequence[object]] = [
        (
            get_plugin_name(task.framework),
            " ".join(task.languages),
            get_plugin_name(task.parser),
            describe_encoder(settings.encoder),
        )
        for task in settings.tasks.values()
    ]
    parts = [
        f"# The model `{name}`",
        "A meaning representation parser for MRP Suite.",
        format_text_table(("Framework", "Languages", "Parser", "Encoder"), *task_rows),
        "```python\nimport mrp_suite as mrp\n\n"
        f'graphs = mrp.load({json.dumps(name)}).parse(["Owls hoot."])\n```',
        *(f"## {heading}\n\n{text}" for heading, text in (sections or {}).items()),
    ]
    return "\n\n".join(parts) + "\n"
