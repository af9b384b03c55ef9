"""The course's schemas are small as they are sent, and ask for a language without outdating what lacks one."""

import json

import pytest
import yaml

from onetask.schema import object_schema, subschemas
from onetask.schema.adapt import read_reply
from support import course
from support.home import REPOSITORY
from support.wire import data

OUTLINE, GLOSSARY = (
    yaml.safe_load((REPOSITORY / f"prompts/schemas/{n}.yaml").read_text()) for n in ("outline", "glossary")
)
LABELS = {english: f"Rótulo {n}" for n, english in enumerate(GLOSSARY["properties"]["labels"]["properties"])}
TABLE = object_schema(*LABELS, **{english: {"type": "string"} for english in LABELS})
PAIRS = [{"key": key.upper(), "value": value} for key, value in LABELS.items()]


def test_every_schema_is_small_and_labels_that_come_as_pairs_are_stored_as_a_map(home):
    def script(asked, number):
        if not (path := course.target(asked)):
            return course.sound(asked)
        content = course.content(path) | {"outline.yaml": {"language": "es"}, "glossary.yaml": {"labels": PAIRS}}.get(
            path, {}
        )
        if path.endswith(("lesson.md", "syllabus.md")):
            content["body"] = course.headed(*(one for one in LABELS.values() if f'"{one}"' in asked.text))
        return data(content)

    home.scripts[""] = script
    home.agents("run", "course", "Sombras.", exits=3)
    for asked in home.sent:
        assert sum(len(part.get("properties", ())) for _, part in subschemas(asked.schema)) <= 30
        assert len(json.dumps(asked.schema, separators=(",", ":"))) < 3600  # Claude is reported to refuse larger ones
    assert yaml.safe_load(home.read("workspaces/course/glossary.yaml"))["labels"] == LABELS


@pytest.mark.parametrize(
    ("pairs", "complaint"),
    [(PAIRS[1:], "lacks 'Teacher's edition'"), ([*PAIRS, {"key": "Quiz", "value": "Otro"}], "'Quiz' twice")],
)
def test_a_label_that_is_missing_or_given_twice_is_asked_for_again(pairs, complaint):
    labels, [fault] = read_reply(json.dumps(pairs), TABLE)
    assert labels is None and complaint in fault.message


def test_a_new_outline_must_give_its_language_first(home):
    replies = [{key: value for key, value in course.outline().items() if key != "language"}, course.outline()]
    home.scripts[""] = lambda asked, number: data(replies.pop(0)) if course.target(asked) else course.sound(asked)
    home.agents("run", "course", "Shadows.", "--milestone", "m1")
    schema = home.sent[0].schema
    assert schema["required"][0] == next(iter(schema["properties"])) == "language"
    assert "lacks 'language'" in home.sent[1].text


def test_an_outline_made_before_its_language_was_required_stays_current(home):
    home.write(
        "prompts/schemas/outline.yaml", yaml.safe_dump({k: v for k, v in OUTLINE.items() if k != "x-reply-requires"})
    )
    outline = {key: value for key, value in course.outline().items() if key != "language"}
    home.scripts[""] = lambda asked, number: data(outline) if course.target(asked) else course.sound(asked)
    home.agents("run", "course", "Shadows.", "--milestone", "m1")
    (home.root / "prompts/schemas/outline.yaml").unlink()
    assert home.agents("run", "course", "--milestone", "m1") == []


@pytest.mark.parametrize(("names", "complaint"), [(["langauge"], "Did you mean 'language'?"), ("language", "a list")])
def test_a_mistake_in_what_a_reply_requires_is_reported(home, names, complaint):
    home.write("prompts/schemas/outline.yaml", yaml.safe_dump(OUTLINE | {"x-reply-requires": names}))
    home.agents("check", exits=2)
    assert "prompts/schemas/outline.yaml:" in home.err and complaint in home.err
