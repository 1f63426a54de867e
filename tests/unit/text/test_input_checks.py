"""Warnings for running prose and for text in another language."""

import textwrap

import pytest

from mrp_suite.text.input_checks import WINDOW_SIZE
from support.input_checks import run_checks

PARAGRAPH = "The kettle boiled at noon. Nobody in the old house noticed it, and the water was soon gone. "
ENGLISH = ["The kettle boiled."] * WINDOW_SIZE
GERMAN = "Wir haben gestern lange auf den Zug gewartet."


@pytest.mark.parametrize(
    ("lines", "language"),
    [
        (textwrap.wrap(PARAGRAPH, 40), "eng"),
        (textwrap.wrap(PARAGRAPH * 200, 72), "eng"),
        (["Nobody in the old house", "noticed the kettle."], "eng"),
        ([PARAGRAPH], "eng"),
        (ENGLISH + [PARAGRAPH] * WINDOW_SIZE, "eng"),
        (["我爱北京。你呢？"], "zho"),
    ],
)
def test_prose_is_reported_once(caplog, lines, language):
    run_checks(lines, language)
    [message] = caplog.messages
    assert "use --split-sentences" in message


@pytest.mark.parametrize(
    ("lines", "language"),
    [
        ([GERMAN], "eng"),
        (ENGLISH + [GERMAN] * 3 * WINDOW_SIZE, "eng"),
        (["Nous avons attendu longtemps devant une gare vide."], "eng"),
        (["Мы вчера долго ждали этот поезд."], "eng"),
        (["我们昨天等了很久。"], "eng"),
        (["They waited for their train while everyone else was sleeping."] * 5, "deu"),
        (["They waited for their train."], "zho"),
    ],
)
def test_other_language_is_reported_once(caplog, lines, language):
    run_checks(lines, language)
    [message] = caplog.messages
    assert f"the model's language ({language})" in message


@pytest.mark.parametrize(
    ("lines", "language"),
    [
        (["Dr. Owl of Acme Inc. paid $2.5 million at 5 p.m. on Jan. 3."], "eng"),
        (['"Who is it?" she asked.'], "eng"),
        (["Vemurafenib and dabrafenib inhibit phosphorylation."], "eng"),
        (["Ludwig Mies van der Rohe met Jean de la Fontaine."], "eng"),
        (["wake me at five", "play some jazz", "what's the time?"], "eng"),
        (["A title", "Another title", "The kettle boiled."], "eng"),
        (["the kettle boiled .", "nobody noticed ."], "eng"),
        ([*ENGLISH[1:], PARAGRAPH, PARAGRAPH], "eng"),
        (["", " ", "..."], "eng"),
        ([GERMAN], "deu"),
        (["我用iphone打电话。"], "zho"),
        (["Qapla tlhIngan maH jatlh vaj"], "tlh"),
    ],
)
def test_ordinary_sentences_are_not_reported(caplog, lines, language):
    run_checks(lines, language)
    assert caplog.messages == []
