"""What a gate scores, and the arithmetic by which code decides."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from onetask.errors import BadInput
from onetask.library import Prompt
from onetask.schema import Schema, faults, fields

DEFAULT_THRESHOLD = 7
SCORE: Schema = {"type": "number", "minimum": 0, "maximum": 10}
SEVERITIES = ("critical", "major", "minor")
FILE_RULE = ("properties", "findings", "items", "properties", "file", "enum")  # its place in `reply_schema`
_TEXT: Schema = {"type": "string"}
_CRITERION = fields(
    "description",
    description=_TEXT,
    weight={"type": "number", "exclusiveMinimum": 0},
    floor=SCORE,
    anchors={"type": "object", "additionalProperties": _TEXT},
)
CRITERIA: Schema = {"type": "object", "additionalProperties": {**_CRITERION, "type": ["object", "string"]}}
_HEADER = {"properties": {"threshold": SCORE, "criteria": {**CRITERIA, "minProperties": 1}}}


@dataclass(frozen=True)
class Criterion:
    description: str
    weight: float = 1
    floor: float = 0
    anchors: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Rubric:
    threshold: float
    criteria: dict[str, Criterion]

    @classmethod
    def of(cls, judge: Prompt, threshold: float | None = None) -> Rubric:
        if "criteria" not in judge.header.values:
            hint = "Add them to its frontmatter: criteria: {clarity: {description: A newcomer can follow it.}}"
            raise BadInput(judge.problem(["criteria"], "a gate's prompt needs criteria to score", hint))
        if found := faults(judge.header.values, _HEADER):
            raise BadInput(*(judge.problem(fault.where, fault.message, fault.hint) for fault in found))
        threshold = judge.get("threshold", DEFAULT_THRESHOLD) if threshold is None else threshold
        return cls(threshold, {}).amended(judge.get("criteria"))

    def amended(self, criteria: Mapping[str, Any]) -> Rubric:
        """By data that fits CRITERIA. What that does not say of a criterion stays as it is."""
        merged = dict(self.criteria)
        for name, given in criteria.items():
            said: dict[str, Any] = {"description": given} if isinstance(given, str) else given
            merged[name] = replace(merged.get(name, Criterion("")), **said)
        return Rubric(self.threshold, merged)

    @property
    def as_told(self) -> list[dict[str, object]]:
        """All that a judge is told. Threshold, weights and floors are not, so changing them costs nothing."""
        return [{"name": n, "description": c.description, "anchors": c.anchors} for n, c in self.criteria.items()]

    def reply_schema(self, files: Sequence[str] | None = None) -> Schema:
        """Evidence comes before scores. Without `files`, a finding may name anything."""
        finding = fields(
            *("file", "severity", "problem", "fix"),
            file={"type": "string", "enum": list(files)} if files else _TEXT,
            severity={"type": "string", "enum": list(SEVERITIES)},
            problem=_TEXT,
            fix=_TEXT,
        )
        return fields(
            *("summary", "findings", "scores", "needs_human"),
            summary=_TEXT,
            findings={"type": "array", "items": finding},
            scores=fields(*self.criteria) | {"properties": dict.fromkeys(self.criteria, SCORE)},
            needs_human={"type": "boolean"},
        )

    def is_scored_by(self, scores: Mapping[str, float]) -> bool:
        return self.criteria.keys() <= scores.keys()

    def total(self, scores: Mapping[str, float]) -> float:
        weighted = sum(scores.get(name, 0) * criterion.weight for name, criterion in self.criteria.items())
        return round(weighted / sum(criterion.weight for criterion in self.criteria.values()), 4)

    def shortfalls(self, scores: Mapping[str, float]) -> list[str]:
        total = self.total(scores)
        found = (
            [f"the score of {total:.3g} is under the threshold of {self.threshold:g}"] if total < self.threshold else []
        )
        return found + [
            f"{name} is {scores.get(name, 0):.3g}, under its floor of {criterion.floor:g}"
            for name, criterion in self.criteria.items()
            if scores.get(name, 0) < criterion.floor
        ]
