"""Expected counts follow `mdtux89/amr-evaluation` at 8bc6b2e. Counts are gold, system and matched."""

import pytest

from mrp_suite import evaluate, read
from support.scoring import write_files

REFLEXIVE_GRAPH = "(w / wash-01 :ARG0 (b / boy) :ARG1 b :time (n / now) :manner (f / fast))"


@pytest.mark.parametrize(
    ("part", "gold", "system", "expected"),
    [
        ("reentrancies", "(w / want-01 :ARG0 (b / boy :mod (t / tall)))", None, (0, 0, 0)),
        ("reentrancies", "(w / want-01 :ARG0 (b / boy :ARG0-of (r / run-01)))", None, (6, 6, 6)),
        ("reentrancies", "(s / see-01 :ARG1 (t / team :consist-of (b / boy)))", None, (6, 6, 6)),
        ("negations", "(r / rain-01 :polarity (a / amr-unknown))", "(r / rain-01 :polarity -)", (1, 1, 1)),
        ("semantic_roles", "(h / have-quant-91 :ARG2 4 :time (n / now))", None, (3, 3, 3)),
        ("semantic_roles", "(g / go-01 :ARG0 (b / boy))", "(g / go-02 :ARG0 (b / boy))", (4, 4, 2)),
        ("labeled", "(b / boy :mod (t / tall))", "(t / tall :domain (b / boy))", (4, 4, 2)),
        ("unlabeled", "(b / boy :ARG0-of (g / go-02))", "(b / boy :mod (g / go-02))", (4, 4, 4)),
        ("unlabeled", REFLEXIVE_GRAPH, "(c / clean-01 :ARG0 (b / boy) :ARG1 b :mod (t / too))", (9, 7, 6)),
        ("unlabeled", REFLEXIVE_GRAPH, None, (9, 9, 9)),  # the scripts match 11 of 9
        ("no_senses", "(g / go-01)", "(g / go-02)", (2, 2, 2)),
        ("no_senses", "(g / go-01)", "(g / go)", (2, 2, 0)),
        ("concepts", "(a / and :op1 (b / boy) :op2 (c / boy))", "(b / boy)", (3, 1, 1)),
        (
            "named_entities",
            '(n / name :op1 "Oslo" :name-of (c / city))',
            '(c / city :name "Oslo")',
            (1, 1, 1),
        ),
        ("wiki", '(c / city :wiki "Oslo")', '(c / city :wiki "oslo")', (1, 1, 0)),
    ],
)
def test_category_counts(tmp_path, part, gold, system, expected):
    paths = write_files(tmp_path, gold, system or gold, suffix="amr")
    assert evaluate(*map(read, paths), "smatch", breakdown=True).counts[part] == expected
