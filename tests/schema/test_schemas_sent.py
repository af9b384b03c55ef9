"""The schemas that Claude is sent, for replies and for MCP tools, and what is done when it refuses one."""

import json

import pytest
from jsonschema import Draft202012Validator

from onetask.schema.adapt import as_plain_object, for_claude, tighten
from support import course
from support.home import first, in_turn, pages
from support.strict import strictly
from support.wire import Refuse, data, use

TOO_LARGE = Refuse(400, "invalid_request_error", "The compiled grammar is too large. Simplify your tool schemas.")
BUSY = "schema_compilation_rate_limit_exceeded"
TEXT = {"type": "string"}
SHAPE = "output: {type: object, required: [size], properties: {size: {type: integer}}}"
PASS = data({"summary": "Good.", "findings": [], "scores": {"worth": 9}, "needs_human": False})


@pytest.mark.parametrize("refusal", [TOO_LARGE, Refuse(400, message="Schema is too complex for compilation.")])
def test_a_refused_schema_goes_in_words_for_all_that_share_it(home, refusal):
    home.scripts["lister"] = lambda asked, number: pages("p1", "p2", "p3", "p4")
    home.scripts["critic"] = lambda asked, number: refusal if asked.schema else PASS
    home.run("--jobs", "1")
    critics = [asked for asked in home.sent if asked.who.startswith("critic")]
    assert [bool(asked.schema) for asked in critics] == [True, False, False, False, False]
    assert '"needs_human": {' in critics[-1].text and home.asked("editor")[0].schema


@pytest.mark.parametrize("status", [400, 429])
def test_the_limit_on_new_schemas_delays_nothing_and_is_not_remembered(home, status):
    home.scripts["critic p1"] = in_turn(Refuse(status, BUSY, headers={"retry-after": "60"}), PASS)
    home.run("--jobs", "1", "--patience", "0")
    assert home.asked("critic p1")[1].schema is None and home.asked("critic p2")[0].schema


@pytest.mark.parametrize("turn", [0, 1])
def test_falling_back_keeps_thinking_valid_across_turns_and_a_resume(home, turn):
    home.write("prompts/doer.md", f"---\ntools: Glob\n{SHAPE}\n---\nROLE=doer")
    replies = [use("Glob", pattern="*"), use("Glob", pattern="*"), Refuse(402), data({"size": 1})]
    home.scripts["doer"] = strictly(in_turn(*replies[:turn], Refuse(429, BUSY), *replies[turn:]))
    home.agents("invoke", "doer", "Go.", exits=4)
    home.agents("invoke", "doer", "Go.")
    [last] = home.sent
    assert last.schema is None and last.text.count("fits this schema") == 1


def test_a_refused_tool_is_not_blamed_on_the_replys_schema(home):
    home.scripts["lister"] = first(Refuse(400, message="tools.0.custom.input_schema: JSON schema is invalid"))
    assert home.run(exits=1) == ["lister"]


def test_a_course_sends_one_schema_for_each_step_and_gate(home):
    home.scripts[""] = course.sound
    home.agents("run", "course", "Shadows.", exits=3)
    for name in ("plan.md", "task.md", "quiz.yaml", "lesson.md"):
        siblings = [asked for asked in home.sent if (course.target(asked) or "").endswith(name)]
        assert len(siblings) > 1 == len({json.dumps(asked.schema) for asked in siblings})


@pytest.mark.parametrize("union", ["anyOf", "oneOf"])
def test_a_type_beside_a_union_moves_into_its_branches(union):
    schema = {"type": "string", union: [{"enum": ["a"]}, {"const": "b"}]}
    assert for_claude(schema) == {"anyOf": [{**TEXT, "enum": ["a"]}, {**TEXT, "const": "b"}]}
    nullable = {"type": ["string", "null"], union: [TEXT, {"type": "null"}]}
    assert for_claude(nullable) == {"anyOf": [TEXT, {"type": "null"}]}


@pytest.mark.parametrize("rule", [{"enum": [{"a": 1}, {"a": 2}]}, {"enum": [[1], [2]]}, {"const": {"a": 1}}])
def test_an_enum_of_objects_goes_in_words(rule):
    assert for_claude({"type": "object", "properties": {"choice": rule}}) is None


def way(kind, name):
    return {"properties": {"by": {"const": kind}, name: TEXT}, "required": ["by", name]}


@pytest.mark.parametrize("union", ["anyOf", "oneOf"])
def test_a_tools_union_keeps_every_argument_and_requires_the_common_ones(union):
    schema = {union: [way("code", "isbn"), {"$ref": "#/$defs/Shelf"}], "$defs": {"Shelf": way("place", "shelf")}}
    plain = as_plain_object(schema)
    assert union not in plain and (list(plain["properties"]), plain["required"]) == (["by", "isbn", "shelf"], ["by"])
    fits = Draft202012Validator(plain).is_valid
    assert fits({"by": "code", "isbn": "1"}) and fits({"by": "place", "shelf": "A"}) and not fits({"by": "luck"})


def test_a_tools_reference_and_intersection_are_spelled_out():
    parts = [{"properties": {name: TEXT}, "required": [name]} for name in "ab"]
    plain = as_plain_object({"$ref": "#/$defs/Both", "$defs": {"Both": {"allOf": [*parts, {"$ref": "#"}]}}})
    assert (plain["type"], plain["properties"], plain["required"]) == ("object", {"a": TEXT, "b": TEXT}, ["a", "b"])
    assert "$ref" not in plain


@pytest.mark.parametrize(
    "output",
    [
        "A table, in markdown",
        "markdown",
        "docs/report.md",
        "Format: a table",
        "{a table} of results",
        "\n  format: markdown\n  type: report",
        "\n  description: A report\n  requires: a diagram",
        "\n  items: three points\n  required: true",
        "[Summary] and then details",
        "|\n  One line.\n  Another.",
        "\n  - A diagram\n  - A table",
        "\n  format: markdown\n  length: short",
        "",
    ],
)
def test_an_output_that_is_no_schema_is_ignored_with_a_warning(home, output):
    home.write("prompts/doer.md", f"---\ntools: []\noutput: {output}\n---\nROLE=doer")
    home.agents("invoke", "doer", "Go.")
    assert home.sent[0].schema is None and "doer.md:3: 'output' is no schema" in home.err


@pytest.mark.parametrize(
    "output",
    [
        "schemas/page",
        "pages.yml",
        "{tpye: object}",
        "{type: objet}",
        "{type: list}",
        "{type: report, properties: {}}",
        "{type: object",
        "\n  type: [a",
    ],
)
def test_a_slip_in_a_schema_or_its_path_is_still_an_error(home, output):
    home.write("prompts/doer.md", f"---\ntools: []\noutput: {output}\n---\nROLE=doer")
    assert home.agents("invoke", "doer", "Go.", exits=2) == []


def test_a_small_model_is_offered_no_optional_text_whose_length_cannot_be_bounded():
    path = {"type": "string", "pattern": "^sources/.+$"}
    schema = {
        "type": "object",
        "required": ["main"],
        "properties": {"main": path, "other": path, "note": {"type": "string"}},
    }
    assert list(tighten(schema, 40)["properties"]) == ["main", "note"]
