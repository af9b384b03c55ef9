"""A quiz with one question of each kind: those that the docs show."""

import re

import yaml

from support.home import REPOSITORY

_BLOCKS = re.findall(r"(?s)```yaml\n(.*?)```", (REPOSITORY / "docs/questions.md").read_text(encoding="utf-8"))
EVERY_KIND = {"title": "Motion", "minutes": 10, "questions": yaml.safe_load("".join(_BLOCKS))}


def question(kind, /, **changes):
    """The question of this kind, with some fields changed. None takes a field away."""
    [found] = (one for one in EVERY_KIND["questions"] if one.get("kind", "multiple-choice") == kind)
    return {key: value for key, value in (found | changes).items() if value is not None}
