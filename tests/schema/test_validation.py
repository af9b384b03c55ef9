"""What is wrong with data or with a schema is said in words that a teacher or a model can act on."""

import socket

import pytest

from onetask.schema import check_schema, find_violations, object_schema

TEXT = {"type": "string"}
QUIZ = object_schema("title", title=TEXT, marks={"type": "array", "items": {"type": "integer", "maximum": 5}})


def said(violations):
    return [f"{one.message}. {one.hint}".strip() for one in violations]


@pytest.mark.parametrize(
    ("schema", "data", "message"),
    [
        (QUIZ, {}, "it lacks 'title'. Add it."),
        (QUIZ, {"title": 7}, "title must be text, not 7. Put it in quotes."),
        (QUIZ, {"title": "a", "marsk": []}, "marsk is not a known key. Did you mean 'marks'?"),
        (QUIZ, {"title": "a", "marks": [1, 9]}, "marks[2] is 9, and must be at most 5."),
        ({"$ref": "#/$defs/a", "$defs": {"a": QUIZ}}, {"title": "", "mark": 1}, "Did you mean 'marks'?"),
        ({"type": ["string", "array", "null"]}, 1, "it must be text or a list or empty, not 1."),
        ({"enum": ["easy", "hard"]}, "eazy", "it cannot be \"eazy\". Did you mean 'easy'?"),
        ({"enum": ["null"]}, None, 'Put it in quotes: "null".'),
        ({"const": 3}, 4, "it is 4, and must be 3."),
        ({"pattern": "^u\\d$"}, "x", 'it is "x", and must match "^u\\\\d$".'),
        ({"minLength": 3}, "é", "it has 1 characters, and needs at least 3."),
        ({"uniqueItems": True}, [1, 1], "it has the same item twice."),
        ({"anyOf": [{"type": "null"}, QUIZ]}, {"title": 7}, "title must be text, not 7."),
        ({"oneOf": [TEXT, {}]}, "a", 'it breaks the rule \'oneOf: [{"type": "string"}, {}]\' with "a".'),
        ({"contains": TEXT}, [1], 'it breaks the rule \'contains: {"type": "string"}\' with [1].'),
        ({"multipleOf": 5}, 7, "it breaks the rule 'multipleOf: 5' with 7."),
        ({"propertyNames": {"maxLength": 1}}, {"ab": 1}, "ab has 2 characters, and may have at most 1."),
        ({"properties": {"old": False}}, {"old": 1}, "old is not allowed."),
    ],
)
def test_a_violation_says_where_it_is_and_what_is_wrong(schema, data, message):
    [only] = said(find_violations(data, schema))
    assert message in only


@pytest.mark.parametrize(("pattern", "text"), [(r"^\w+$", "élève"), (r"^a$", "a\n"), (r"(?i)^[\w.-]+\Z", "A")])
def test_a_pattern_means_what_it_means_in_python(pattern, text):
    assert check_schema({"pattern": pattern}) == find_violations(text, {"pattern": pattern}) == []


def test_a_definition_may_have_any_name_and_a_schema_any_id():
    schema = {"$id": "my quiz", "$ref": "#/$defs/leçon 1", "$defs": {"leçon 1": TEXT}}
    assert check_schema(schema) == []
    assert said(find_violations(1, schema)) == ["it must be text, not 1. Put it in quotes."]


def test_data_that_is_not_plain_json_is_judged_without_a_crash():
    class Marked(str):
        pass

    deep = []
    for _ in range(400):
        deep = [deep]
    assert find_violations(["a\ud800", Marked("b")], {"items": {"type": "string", "minLength": 1}}) == []
    assert said(find_violations(deep, {"type": "object"})) == ["it is nested too deeply. Simplify it."]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"type": "strng"}, "type cannot be \"strng\". Did you mean 'string'?"),
        ({"properties": {"a": {"minimum": "1"}}}, 'properties.a.minimum must be a number, not "1".'),
        ({"pattern": "("}, "pattern breaks the rule 'format: \"regex\"'"),
        ({"requierd": ["a"]}, "requierd is not a JSON Schema keyword. Did you mean 'required'?"),
        ({"minItems": 3, "maxItems": 2}, "maxItems is 2, under the minItems of 3, so nothing can fit."),
        ({"$ref": "#/$defs/a"}, "$ref leads nowhere in this file."),
        ({"patternProperties": {r"(a)(?(1)b)[[a]": {}}}, "cannot be used"),
    ],
)
@pytest.mark.filterwarnings("ignore:Possible nested set")
def test_a_mistake_in_a_schema_is_named(schema, message):
    [only] = said(check_schema(schema))
    assert message in only


def test_a_template_in_a_schema_is_judged_only_once_it_is_filled_in():
    schema = {"minItems": "{{ item.count }}"}
    assert check_schema(schema, templated=True) == []
    assert check_schema(schema)


@pytest.mark.parametrize("keyword", ["$ref", "$dynamicRef", "$schema"])
def test_no_schema_is_fetched(keyword):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        violations = check_schema({keyword: f"http://127.0.0.1:{server.getsockname()[1]}/schema.json"})
        assert bool(violations) == (keyword != "$schema")
        with pytest.raises(BlockingIOError):
            server.accept()
