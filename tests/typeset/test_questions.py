"""Reading a question of each kind, and refusing one that cannot be marked."""

import json
from decimal import Decimal

import pytest
import yaml

from onetask.schema import find_violations
from onetask.schema.adapt import for_claude
from onetask.typeset.questions import KINDS, BadQuestion, MultipleChoice, read_question, spellings
from support.home import REPOSITORY
from support.quizzes import EVERY_KIND, question


@pytest.fixture(scope="module")
def schema():
    schema = yaml.safe_load((REPOSITORY / "prompts/schemas/quiz.yaml").read_text(encoding="utf-8"))
    schema["properties"]["minutes"]["maximum"] = 30
    fields = schema["properties"]["questions"]["items"]["properties"]
    fields["id"]["enum"] = [f"q{number}" for number in range(1, 21)]
    fields["objective"]["enum"] = [f"u1-o{number}" for number in range(1, 7)]
    return schema


def test_the_docs_show_every_kind_as_the_schema_takes_it(schema):
    assert [read_question(one).kind for one in EVERY_KIND["questions"]] == list(KINDS)
    assert find_violations(EVERY_KIND, schema) == []


def test_the_schema_gives_each_kind_the_fields_that_are_read_for_it(schema):
    fields = schema["properties"]["questions"]["items"]["properties"]
    assert fields["kind"]["enum"] == list(KINDS)
    for name, kind in KINDS.items():
        assert {key for key, rule in fields.items() if name in rule.get("x-when", {}).get("kind", ())} == {*kind.fields}


def test_the_schema_is_small_enough_for_claude_with_its_optional_fields_last(schema):
    reduced = for_claude(schema)
    assert len(json.dumps(reduced, separators=(",", ":"), ensure_ascii=False).encode()) < 3600
    member = reduced["properties"]["questions"]["items"]
    assert list(member["properties"])[:4] == member["required"]


def test_a_question_with_no_kind_is_multiple_choice_and_empty_fields_count_for_nothing():
    data = {"question": "Which?", "options": [12, "Cafe\u0301 "], "answer": "Café", "unit": "", "pairs": []}
    assert read_question(data) == MultipleChoice("Which?", "", 1, ["12", "Café"], 1)


@pytest.mark.parametrize(
    ("value", "tolerance", "amount", "key"),
    [
        (2.5, "2%", "0.05", "2.5 ± 0.05 m/s²"),
        (-40, "5 %", "2", "-40 ± 2 m/s²"),
        (0, 0.1, "0.1", "0 ± 0.1 m/s²"),
        ("2.50", None, "0", "2.50 m/s²"),
        ("3e8", "1%", "3000000", "3 \u00d7 10⁸ ± 3000000 m/s²"),
        (1.6e-19, 0, "0", "1.6 \u00d7 10⁻¹⁹ m/s²"),
    ],
)
def test_a_tolerance_becomes_an_exact_amount(value, tolerance, amount, key):
    read = read_question(question("numeric", value=value, tolerance=tolerance))
    assert (read.tolerance, read.key) == (Decimal(amount), key)


def test_an_open_question_is_worth_its_scheme_unless_it_says_less():
    assert [read_question(question("open", marks=marks)).marks for marks in (None, 2)] == [3, 2]


def test_a_typed_answer_is_also_taken_as_a_keyboard_gives_it():
    assert spellings(["m s⁻²", "CO₂", "Ohm\u2019s law", "N"])[4:] == ["m s^-2", "CO2", "Ohm's law"]


def test_prices_are_not_maths_in_a_typed_answer():
    assert read_question(question("short-answer", accepted=["$5 or $10", "2*3"])).accepted == ["$5 or $10", "2*3"]


def pairs(*texts):
    return [{"left": left, "right": right} for left, right in texts]


@pytest.mark.parametrize(
    ("kind", "changes", "field", "words"),
    [
        ("open", {"kind": "essay"}, "kind", "cannot be 'essay'"),
        ("open", {"question": " "}, "question", "has an empty text"),
        ("numeric", {"kind": None}, "value", "does not belong in a question of the kind multiple-choice"),
        ("numeric", {"answer": "2.5"}, "answer", "does not belong"),
        ("multiple-choice", {"answer": None}, "answer", "is missing"),
        ("multiple-choice", {"answer": "B"}, "answer", "is not among options"),
        ("multiple-choice", {"options": ["a", "b", "a "]}, "options", "has 'a' more than once"),
        ("multiple-choice", {"options": ["a", {"b": "c"}]}, "options", "where text belongs"),
        ("multiple-choice", {"options": "a, b"}, "options", "is not a list of 2 to 26"),
        ("multiple-choice", {"marks": 1.5}, "marks", "cannot be '1.5'"),
        ("multiple-choice", {"marks": 0}, "marks", "cannot be '0'"),
        ("multiple-answer", {"answers": []}, "answers", "is missing"),
        ("multiple-answer", {"answers": ["Force", "Heat"]}, "answers", "'Heat', which is not among options"),
        ("multiple-answer", {"options": [*"abc"], "answers": [*"abc"]}, "answers", "has every option"),
        ("multiple-answer", {"options": [*"abcdefghijk"]}, "options", "is not a list of 3 to 10"),
        ("true-false", {"is_true": "false"}, "is_true", "neither true nor false"),
        ("numeric", {"value": "2.5 m"}, "value", "is not a number"),
        ("numeric", {"value": float("nan")}, "value", "is not a number"),
        ("numeric", {"value": "1e999999"}, "value", "is not a number"),
        ("numeric", {"tolerance": "-2%"}, "tolerance", "is negative"),
        ("numeric", {"value": 0}, "tolerance", "is a percentage of zero"),
        ("numeric", {"tolerance": 5}, "tolerance", "0 would be marked right"),
        ("numeric", {"unit": None}, "unit", "is missing"),
        ("numeric", {"unit": "£"}, "unit", "cannot be typed after a number"),
        ("numeric", {"unit": "$m/s^2$"}, "unit", "no learner could type"),
        ("numeric", {"unit_spellings": ["ms^{-2}"]}, "unit_spellings", "no learner could type"),
        ("short-answer", {"accepted": [r"\frac12"]}, "accepted", "no learner could type"),
        ("matching", {"pairs": pairs("ax", "by")}, "pairs", "is not a list of 3"),
        ("matching", {"pairs": pairs("ax", "by", "az")}, "pairs", "has 'a' more than once"),
        ("matching", {"pairs": pairs("ax", "bx", "cx")}, "pairs", "all have the same right side"),
        ("matching", {"pairs": pairs("ax", "by", ("c", ""))}, "pairs", "is not complete"),
        ("ordering", {"sequence": ["a", "b", "![c](c.png)"]}, "sequence", "no drop-down list can hold it"),
        ("open", {"mark_scheme": ["Drag"]}, "mark_scheme", "is not complete"),
        ("open", {"marks": 4}, "marks", "the mark scheme gives only 3"),
    ],
)
def test_a_question_that_cannot_be_marked_is_refused_with_its_field_and_its_mend(kind, changes, field, words):
    data = {key: value for key, value in (question(kind) | changes).items() if value is not None}
    with pytest.raises(BadQuestion, match=words) as refused:
        read_question(data)
    assert refused.value.field == field and refused.value.hint.endswith((".", "?"))
