"""The keys of a workflow file, as schemas."""

from __future__ import annotations

from onetask.checks import CHECK
from onetask.review.rubric import SCORE
from onetask.schema import Schema, fields
from onetask.workflow.spec import VIEWS

_TEXT = {"type": "string", "minLength": 1}
_PATHS = {"type": ["string", "array"], "items": _TEXT, "minLength": 1}
_SOME_PATHS = {**_PATHS, "minItems": 1}
_COUNT = {"type": "integer", "minimum": 1, "maximum": 100}
NETWORK = {"enum": [False, "public", True]}
_COMMON: dict[str, Schema] = {
    "each": _TEXT,
    "task": {"type": "string"},
    "reads": _PATHS,
    "network": NETWORK,
    "when": {"type": "boolean"},
}
STEP = fields(
    *("step", "agent", "writes"),
    step=_TEXT,
    agent=_TEXT,
    **_COMMON,
    writes=_SOME_PATHS,
    schema={"type": ["string", "object"]},
    notes=_TEXT,
    show={"type": "array", "items": _TEXT},
    attempts=_COUNT,
    checks={"type": "array", "items": CHECK},
)
GATE = fields(
    *("gate", "judges"),
    gate=_TEXT,
    **_COMMON,
    judges=_SOME_PATHS,
    rounds=_COUNT,
    passes=_COUNT,
    threshold=SCORE,
    plateau=_COUNT,
    criteria=_TEXT,
    app=fields("start", build=_TEXT, start=_TEXT, view={"enum": list(VIEWS)}),
    reports={**fields(feedback=_TEXT, screenshots=_TEXT, log=_TEXT, summary=_TEXT), "minProperties": 1},
    human={"enum": ["on-fail", "always", "never"]},
)
FILE = fields(
    "milestones",
    description={"type": "string"},
    options={"type": "object", "additionalProperties": {"type": ["string", "number", "boolean", "null"]}},
    repository=fields("folder", folder=_TEXT, ignore={"type": "array", "items": _TEXT}, clone={"type": "string"}),
    shared={},  # a place for YAML anchors
    milestones={"type": "object", "minProperties": 1, "additionalProperties": {"type": "array", "minItems": 1}},
)
