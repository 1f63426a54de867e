"""Word alignment of a file of sentence pairs."""

import logging
from itertools import tee

from mrp_suite import config
from mrp_suite.errors import UsageError
from mrp_suite.formats.path_checks import check_not_overwriting, check_not_overwriting_model
from mrp_suite.text.sentence_pairs import LinkCounts, format_links, read_sentence_pairs
from mrp_suite.text.word_aligner import WordAligner
from mrp_suite.utils.files import write_text
from mrp_suite.utils.progress import show_progress

_OPTION_TO_SETTING = {"encoder": "model_name", "direction": "direction", "device": "device"}

logger = logging.getLogger(__name__)


def align_sentence_pair_file(
    input_path: str, output_path: str, aligner_name: str, **options: str | None
) -> None:
    """Write a line of `i-j` links for each sentence pair, and log the scores if there are gold links.

    Args:
        input_path: Lines of a sentence, its translation and optional gold links, separated by tabs.
        output_path: A file or `-`.
        aligner_name: A word aligner plugin.
        **options: `encoder`, `direction` and `device`; None selects the aligner's default.

    Raises:
        UsageError: If the aligner does not support one of `options`.
    """
    check_not_overwriting(output_path, input_path)
    check_not_overwriting_model(output_path, options.get("encoder"))
    aligner = _build_aligner(aligner_name, options)
    records, lookahead_records = tee(read_sentence_pairs(input_path))
    alignments = aligner.stream(record.pair for record in lookahead_records)
    link_counts, line_number, empty_line_numbers = LinkCounts(), 0, []
    with write_text(output_path) as stream, show_progress("Aligning", None) as advance:
        for line_number, (record, alignment) in enumerate(zip(records, alignments, strict=True), 1):
            print(format_links(alignment.links), file=stream)
            if record.gold:
                link_counts.add_pair(alignment.links, record.gold)
            if not all(record.pair):
                empty_line_numbers.append(line_number)
            advance(1)
    if empty_line_numbers:
        logger.warning(
            "%d of the pairs, such as line %d, have an empty side and no links.",
            len(empty_line_numbers),
            empty_line_numbers[0],
        )
    if link_counts.pair_count:
        logger.info("Gold links for %d of %d pairs: %s", link_counts.pair_count, line_number, link_counts)


def _build_aligner(aligner_name: str, options: dict[str, str | None]) -> WordAligner:
    aligner_class, _ = config.resolve_plugin("word_aligner", aligner_name, "--aligner")
    section = {"type": aligner_name}
    for option, value in options.items():
        if value is None:
            continue
        if _OPTION_TO_SETTING[option] not in aligner_class.settings_type.__struct_fields__:
            raise UsageError(f"the aligner {aligner_name!r} takes no --{option}")
        section[_OPTION_TO_SETTING[option]] = value
    aligner: WordAligner = config.build("word_aligner", section)
    return aligner
