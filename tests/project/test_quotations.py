"""Finding the place that a model has quoted."""

import pytest

from onetask.project.quotations import find_quotation

TEXT = "title: 'It''s 15 m'\nbody: \"One line\\nand **the next**\"\nsum: 12.5 is not\n  folded here. Café 潮汐很高"


@pytest.mark.parametrize(
    ("quotation", "line", "words"),
    [
        ("It's 15 m", 1, "It''s 15 m"),
        ("“line and the next”", 2, "line\\nand **the next"),
        ("is not folded", 3, "is not folded"),
        ("One line … folded", 2, "One line … folded"),
        ("cafe\u0301", 4, "Café"),
        ("汐很", 4, "汐很"),
    ],
)
def test_marks_and_line_breaks_may_differ_and_the_files_own_words_come_back(quotation, line, words):
    assert find_quotation(quotation, TEXT)[2:] == (line, words)


@pytest.mark.parametrize(
    "quotation", ["", "...", "5 m", "old", "fold", "sum: 12", "5 is not", "is folded", "folded ... One line", ".*"]
)
def test_other_words_or_numbers_are_not_found(quotation):
    assert find_quotation(quotation, TEXT) is None


def test_a_long_quotation_is_cut_between_words():
    text = "seventeen words " * 40
    assert find_quotation(text, text).words == ("seventeen words " * 18) + "seventeen"
