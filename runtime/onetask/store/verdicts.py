"""Rubrics and verdicts: what a gate scores, what its judge said, and the outcome that follows."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean
from typing import Any

from onetask.errors import BadInput
from onetask.library.prompt import Prompt
from onetask.schema import Schema, find_violations, object_schema
from onetask.store.comments import Comment, Comments, as_text, damaged

DEFAULT_THRESHOLD = 7
SCORE: Schema = {"type": "number", "minimum": 0, "maximum": 10}
SEVERITIES = ("critical", "major", "minor")
FILE_RULE = ("properties", "findings", "items", "properties", "file", "enum")  # its place in `reply_schema`
_TEXT: Schema = {"type": "string"}
_CRITERION = object_schema(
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
        if found := find_violations(judge.header.values, _HEADER):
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
        finding = object_schema(
            *("file", "severity", "problem", "fix"),
            file={"type": "string", "enum": list(files)} if files else _TEXT,
            severity={"type": "string", "enum": list(SEVERITIES)},
            problem=_TEXT,
            fix=_TEXT,
        )
        return object_schema(
            *("summary", "findings", "scores", "needs_human"),
            summary=_TEXT,
            findings={"type": "array", "items": finding},
            scores=object_schema(*self.criteria) | {"properties": dict.fromkeys(self.criteria, SCORE)},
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


FAILED = "failed"
# These are stored only if they are set.
_OPTIONAL: dict[str, Any] = {"iteration": int, "commit": str, "boot": str, "repeats": int, "unseen": list}


@dataclass(frozen=True)
class Finding:
    file: str
    severity: str
    problem: str
    fix: str


@dataclass(frozen=True)
class Verdict:
    round: int
    model: str
    prompt: str  # this and the next two are digests: the verdict holds for just these
    judged: dict[str, str]
    read: dict[str, str]
    heard: list[str]  # the people's comments that existed when it was given
    scores: dict[str, float] = field(default_factory=dict)
    passes: int = 0
    dropped: int = 0
    spread: float = 0.0
    needs_human: bool = False
    summary: str = ""
    findings: list[Finding] = field(default_factory=list)
    shortened: list[str] = field(default_factory=list)
    name: str = ""  # its file, once stored
    iteration: int = 0  # at a gate that iterates. Unlike the round, it never starts afresh
    commit: str = ""
    boot: str = ""  # of an app: `loaded`, `served` where there is no browser, or `failed`, and so not judged
    repeats: int = 0  # the iteration that had the very same files, and whose verdict this is
    unseen: list[str] = field(default_factory=list)  # judged files of which the judge was shown only the name

    @classmethod
    def stored(cls, comment: Comment) -> Verdict:
        header = comment.header
        try:
            return cls(
                int(header["round"]),
                header["model"],
                header["digests"]["prompt"],
                dict(header["digests"]["judged"]),
                dict(header["digests"]["read"]),
                list(header["heard"]),
                {name: float(score) for name, score in header["scores"].items()},
                int(header["passes"]),
                int(header["dropped"]),
                float(header["spread"]),
                bool(header["needs_human"]),
                str(header["summary"]),
                [Finding(**finding) for finding in header["findings"]],
                list(header["shortened"]),
                comment.name,
                **{key: kind(header[key]) for key, kind in _OPTIONAL.items() if key in header},
            )
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise damaged(comment.name) from error

    def with_replies(self, replies: Sequence[dict[str, Any]], rubric: Rubric) -> Verdict:
        """Scores are averaged over the passes; a finding or a call for a person from any one of them counts."""
        totals = [rubric.total(reply["scores"]) for reply in replies]
        findings = dict.fromkeys(
            Finding(self._path_of(one["file"]), one["severity"], one["problem"], one["fix"])
            for reply in replies
            for one in reply["findings"]
        )
        return replace(
            self,
            scores={name: round(fmean(reply["scores"][name] for reply in replies), 6) for name in rubric.criteria},
            passes=len(replies),
            spread=round(max(totals) - min(totals), 4),
            needs_human=any(reply["needs_human"] for reply in replies),
            summary="\n\n".join(dict.fromkeys(reply["summary"].strip() for reply in replies)),
            findings=sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)),
        )

    @property
    def upstream(self) -> list[Finding]:
        """Critical findings on files that the gate only reads."""
        only_read = {label.partition("#")[0] for label in self.read} - self.judged.keys()
        return [one for one in self.findings if one.severity == "critical" and one.file in only_read]

    def objections(self, rubric: Rubric) -> list[str]:
        critical = any(finding.severity == "critical" for finding in self.findings)
        return rubric.shortfalls(self.scores) + (["a finding is critical"] if critical else [])

    def outcome(self, rubric: Rubric) -> str:
        """Recomputed from the scores each time, so that a new threshold or weight costs nothing."""
        if not self.passes:
            return "revise" if self.boot == FAILED else "error"
        if self.needs_human or self.upstream:
            return "escalate"
        return "revise" if self.objections(rubric) else "pass"

    @property
    def request(self) -> dict[str, Any]:
        """What names its judge's journal."""
        return {key: value for key, value in vars(self).items() if key not in _OPTIONAL}

    def store(self, comments: Comments, gate: str, rubric: Rubric, before: Verdict | None = None) -> str:
        """With `before`, it says what has improved and regressed since."""
        return comments.add(
            gate,
            "verdict",
            verdict_as_markdown(self, rubric, before),
            verdict=self.outcome(rubric),
            score=rubric.total(self.scores) if self.passes else None,
            **{key: getattr(self, key) for key in ("scores", "passes", "dropped", "spread", "round", "needs_human")},
            **{key: value for key in _OPTIONAL if (value := getattr(self, key))},
            model=self.model,
            summary=self.summary,
            findings=[asdict(finding) for finding in self.findings],
            shortened=self.shortened,
            heard=self.heard,
            digests={"prompt": self.prompt, "judged": self.judged, "read": self.read},
        )

    def _path_of(self, named: str) -> str:
        """A server that does not enforce the schema may let a judge write the path in a longer or shorter form."""
        paths, plain = [*self.judged, *(label.partition("#")[0] for label in self.read)], named.partition("#")[0]
        alike = {path for path in paths if f"/{plain}".endswith(f"/{path}") or path.endswith(f"/{plain}")}
        return plain if plain in paths else alike.pop() if len(alike) == 1 else named


def verdict_as_markdown(verdict: Verdict, rubric: Rubric, before: Verdict | None) -> str:
    title = f"# Iteration {verdict.iteration}" if verdict.iteration else f"# Round {verdict.round}"
    if verdict.outcome(rubric) == "error":
        return f"{title}: no verdict\n\nNo reply of the judge's could be used. {as_text(verdict.summary)}"
    if not verdict.passes:
        rows = [f"{title}: it does not boot", "", f"{as_text(verdict.summary)} No judge was called.", ""]
        rows += [f"Regressed: iteration {before.iteration} did boot.", ""] if before else []
        return "\n".join([*rows, *(as_block(one.problem) for one in verdict.findings)])
    rows = [f"{title}: {verdict.outcome(rubric)}, {rubric.total(verdict.scores):.3g} of 10", ""]
    if objections := verdict.objections(rubric) + ["the judge asks for a person"] * verdict.needs_human:
        rows += [f"It does not pass: {'; '.join(objections)}.", ""]
    if verdict.shortened:
        rows += [f"This was a draft. The judge saw only the start of: {', '.join(verdict.shortened)}.", ""]
    if verdict.unseen:
        rows += [f"The judge was not shown: {as_text(', '.join(verdict.unseen))}.", ""]
    if verdict.repeats:
        rows += [f"The files are those of iteration {verdict.repeats}, so its verdict stands, with no call.", ""]
    rows += [f"{as_text(line)}\n" for line in verdict.summary.split("\n") if line.strip()]
    rows += ["| Criterion | Score | Weight | Floor |", "|---|---|---|---|"]
    for name, one in rubric.criteria.items():
        rows.append(f"| {as_cell(name)} | {verdict.scores[name]:.3g} | {one.weight:g} | {one.floor:g} |")
    rows += _since(verdict, before) if verdict.iteration else []
    rows += ["", "## Findings", ""] if verdict.findings else []
    for found in verdict.findings:
        rows.append(f"- **{found.severity}**, {as_text(found.file)}: {as_text(found.problem)}")
        rows.append(f"  - Fix: {as_text(found.fix)}")
    return "\n".join(rows)


def as_block(words: str) -> str:
    """Indented, so that nothing in them can end the block."""
    return "\n".join(f"    {line}" for line in re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", words).split("\n"))


def as_cell(words: str) -> str:
    return as_text(words).replace("|", "\\|")


def _since(verdict: Verdict, before: Verdict | None) -> list[str]:
    if before is None:
        return ["", "There are no earlier scores to compare these with."]
    pairs = [(name, before.scores[name], now) for name, now in verdict.scores.items() if name in before.scores]
    improved = [f"{as_text(name)} {was:.3g} to {now:.3g}" for name, was, now in pairs if now > was]
    regressed = [f"{as_text(name)} {was:.3g} to {now:.3g}" for name, was, now in pairs if now < was]
    rows = [f"- Improved: {', '.join(improved) or 'nothing'}", f"- Regressed: {', '.join(regressed) or 'nothing'}"]
    return ["", f"## Since iteration {before.iteration}", "", *rows]
