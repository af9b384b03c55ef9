"""Rubrics and verdicts: what a gate scores, what its judge said, and the outcome that follows."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean
from typing import Any, Self

import msgspec

from onetask.agent.call import Result
from onetask.errors import BadInput
from onetask.library.prompt import Prompt
from onetask.project.files import digest
from onetask.schema import Schema, find_violations, object_schema
from onetask.store.comments import Comment, Comments, as_text, damaged

JUDGE_TRIES = 4  # A judge whose reply cannot be used is asked this often in all, and then its pass is dropped.
UNSEEN = "app_unseen"  # The stop reason of a judge that never opened the app that it was to use.
DEFAULT_THRESHOLD = 7
SCORE: Schema = {"type": "number", "minimum": 0, "maximum": 10}
SEVERITIES = ("critical", "major", "minor")
FILE_RULE = ("properties", "findings", "items", "properties", "file", "enum")
"""The place in a rubric's `reply_schema` of the rule that says which files a finding may name."""
FAILED = "failed"  # A verdict's `boot` if the app did not start.
KEY_IS_RIGHT = "key_is_right"  # The ruling on a disagreement between a solver and a key that finds no fault.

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
    """One thing that a judge scores from 0 to 10."""

    description: str
    weight: float = 1
    floor: float = 0  # A lower score fails the verdict, whatever the total.
    anchors: dict[str, str] = field(default_factory=dict)  # What some scores mean, by the score.


@dataclass(frozen=True)
class Rubric:
    """A gate's criteria, and the weighted total from which it passes."""

    threshold: float
    criteria: dict[str, Criterion]

    @classmethod
    def of(cls, judge: Prompt, threshold: float | None = None) -> Self:
        """Read the rubric in a judge's frontmatter. A `threshold` that is given replaces the judge's own."""
        if "criteria" not in judge.header.values:
            hint = "Add them to its frontmatter: criteria: {clarity: {description: A newcomer can follow it.}}"
            raise BadInput(judge.problem(["criteria"], "a gate's prompt needs criteria to score", hint))
        if found := find_violations(judge.header.values, _HEADER):
            raise BadInput(*(judge.problem(fault.where, fault.message, fault.hint) for fault in found))
        threshold = judge.get("threshold", DEFAULT_THRESHOLD) if threshold is None else threshold
        return cls(threshold, {}).amended(judge.get("criteria"))

    def amended(self, criteria: Mapping[str, Any]) -> Self:
        """Return the rubric with these criteria, which fit CRITERIA, added or changed. What they omit stays."""
        merged = dict(self.criteria)
        for name, given in criteria.items():
            said: dict[str, Any] = {"description": given} if isinstance(given, str) else given
            merged[name] = replace(merged.get(name, Criterion("")), **said)
        return replace(self, criteria=merged)

    @property
    def as_told(self) -> list[dict[str, object]]:
        """What a judge is told. It is not told the threshold, weights or floors, so changing those costs nothing."""
        return [
            {"name": name, "description": criterion.description, "anchors": criterion.anchors}
            for name, criterion in self.criteria.items()
        ]

    def reply_schema(self, files: Sequence[str] | None = None, quotes: bool = False, **more: Schema) -> Schema:
        """Return the schema of a judge's reply, with evidence before scores, and with any `more` fields as evidence.

        `files` limits what findings may name. Without it, the schema is lenient: `more` and quotations may be missing.
        """
        quote = {"quote": _TEXT} if quotes else {}
        finding = object_schema(
            *("file", *(quote if files else ()), "severity", "problem", "fix"),
            file={"type": "string", "enum": list(files)} if files else _TEXT,
            **quote,
            severity={"type": "string", "enum": list(SEVERITIES)},
            problem=_TEXT,
            fix=_TEXT,
        )
        return object_schema(
            *("summary", *(more if files else ()), "findings", "scores", "needs_human"),
            summary=_TEXT,
            **more,
            findings={"type": "array", "items": finding},
            scores=object_schema(*self.criteria) | {"properties": dict.fromkeys(self.criteria, SCORE)},
            needs_human={"type": "boolean"},
        )

    def is_scored_by(self, scores: Mapping[str, float]) -> bool:
        """Return whether there is a score for every criterion."""
        return self.criteria.keys() <= scores.keys()

    def total(self, scores: Mapping[str, float]) -> float:
        """Return the weighted mean of the scores."""
        weighted = sum(scores.get(name, 0) * criterion.weight for name, criterion in self.criteria.items())
        return round(weighted / sum(criterion.weight for criterion in self.criteria.values()), 4)

    def shortfalls(self, scores: Mapping[str, float]) -> list[str]:
        """Say where the scores are under the threshold or a floor."""
        found = []
        if (total := self.total(scores)) < self.threshold:
            found.append(f"the score of {total:.3g} is under the threshold of {self.threshold:g}")
        for name, criterion in self.criteria.items():
            if (score := scores.get(name, 0)) < criterion.floor:
                found.append(f"{name} is {score:.3g}, under its floor of {criterion.floor:g}")
        return found

    def is_close(self, scores: Mapping[str, float]) -> bool:
        """Return whether one point on one criterion would take these scores across the threshold or a floor."""
        falls_short = bool(self.shortfalls(scores))
        step = 1 if falls_short else -1
        moved = ({**scores, name: min(max(score + step, 0), 10)} for name, score in scores.items())
        return any(bool(self.shortfalls(one)) != falls_short for one in moved)


def finding_id(*about: str) -> str:
    return f"f{digest(about)[:6]}"


@dataclass(frozen=True)
class Finding:
    """A fault that a judge found in a file."""

    file: str
    severity: str  # One of SEVERITIES. A critical finding fails the verdict, whatever the scores.
    problem: str
    fix: str
    id: str = ""  # It is made from what the judge first said, unless it is given.
    quote: str = ""  # The words of the file that it is about. Only a strict gate's findings have them.
    line: int | None = None  # Where those began when it was judged.
    is_misquoted: bool = False  # The file does not have those words, though the judge was asked twice.
    is_repeated: bool = False  # It has been raised twice, and so is no longer minor.

    def __post_init__(self) -> None:
        if not self.id:
            more = (self.quote, self.severity) if self.quote else ()
            object.__setattr__(self, "id", finding_id(self.file, self.problem, *more))

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def weight(self) -> str:
        """Its severity, with the reason if that has been raised."""
        return f"{self.severity}, as it was raised twice" if self.is_repeated else self.severity

    @property
    def as_feedback(self) -> dict[str, str]:
        """What its writer is told."""
        told = {key: getattr(self, key) for key in ("file", "severity", "problem", "fix", "id")}
        return told | ({"quote": self.quote} if self.quote and not self.is_misquoted else {})

    def raised_again(self) -> Self:
        return replace(self, severity="major", is_repeated=True) if self.severity == "minor" else self


# A verdict's header always has the first of these. It has the second only if they are set.
_ALWAYS_STORED = (
    *("scores", "passes", "dropped", "spread", "round", "needs_human"),
    *("model", "summary", "findings", "shortened", "heard"),
)
_STORED_IF_SET = (
    *("iteration", "commit", "boot", "repeats", "unseen", "since"),
    *("strict", "mended", "solved", "is_unsolved", "rulings"),
)
_DIGESTS = ("prompt", "judged", "read")


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What a gate's judges said of some files. It holds only for its model, its prompt and those very files.

    The names of the fields are stored, and hashed into the names of journals, so they must not change.
    """

    round: int  # Its number since the gate last passed, or a person last had a say.
    model: str
    prompt: str  # A digest of the judge's prompt and task.
    judged: dict[str, str]  # The digests of the files that were judged.
    read: dict[str, str]  # The digests of the files that the judge only read.
    heard: list[str]  # The keys of the people's comments that existed when it was given.
    scores: dict[str, float] = field(default_factory=dict)  # Each criterion's mean over the passes.
    passes: int = 0  # How many of the judge's replies were counted. With none, there are no scores.
    dropped: int = 0  # How many passes gave no reply that could be used.
    spread: float = 0.0  # The highest total of a pass, less the lowest.
    needs_human: bool = False  # True if a judge asked for a person.
    summary: str = ""
    findings: list[Finding] = field(default_factory=list)  # The most severe come first.
    shortened: list[str] = field(default_factory=list)  # The files of which a draft's judge saw only the start.
    name: str = ""  # Its file, once it is stored.
    iteration: int = 0  # Its number at a gate that iterates or keeps reports. Unlike the round, it never starts afresh.
    commit: str = ""  # The commit that holds the judged files, if they are in a repository.
    boot: str = ""
    """For an app: `loaded`, `served` if there was no browser, or `failed`, in which case no judge was called."""
    repeats: int = 0  # The earlier iteration that had the very same files, and whose verdict this repeats.
    unseen: list[str] = field(default_factory=list)  # The judged files of which the judge was shown only the name.
    since: str = ""  # If the judge reviewed only what had changed, the name of the full verdict's file in its folder.
    strict: bool = False  # Its gate was strict when it was given. A verdict keeps the rules that it was given under.
    mended: list[str] = field(default_factory=list)  # The ids of the last verdict's findings that it finds mended.
    solved: int = 0  # How many questions a solver had answered blind.
    is_unsolved: bool = False  # A draft left out the gate's blind solving, so the verdict holds only for a draft.
    rulings: list[dict[str, str]] = field(default_factory=list)  # On each disagreement between the solver and a key.
    dismissed: list[Finding] = field(default_factory=list)  # Its findings that a person has since dismissed.

    @classmethod
    def stored(cls, comment: Comment) -> Self:
        """Read the verdict in a comment."""
        header = comment.header
        try:
            values = {key: header[key] for key in _ALWAYS_STORED} | {key: header["digests"][key] for key in _DIGESTS}
            values |= {key: header[key] for key in _STORED_IF_SET if key in header}
            return msgspec.convert({**values, "name": comment.name}, cls, strict=False)
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(comment.name) from error

    def store(self, comments: Comments, gate: str, rubric: Rubric, before: Self | None = None) -> str:
        """Store it as a comment on the gate's file, and return its name. It is compared with the verdict `before`."""
        values = asdict(self)
        values["findings"] = [
            {key: value for key, value in one.items() if value not in (None, False) and (value or key != "quote")}
            for one in values["findings"]
        ]
        return comments.add(
            gate,
            "verdict",
            verdict_as_markdown(self, rubric, before),
            verdict=self.outcome(rubric),
            score=rubric.total(self.scores) if self.passes else None,
            **{key: values[key] for key in _STORED_IF_SET if values[key]},
            **{key: values[key] for key in _ALWAYS_STORED},
            digests={key: values[key] for key in _DIGESTS},
        )

    def with_replies(self, replies: Sequence[dict[str, Any]], rubric: Rubric) -> Self:
        """Fill it in from the passes' replies. Scores are averaged; any one's finding or call for a person counts."""
        totals = [rubric.total(reply["scores"]) for reply in replies]
        findings = (
            Finding(**one | {"file": self._path_of(one["file"])}) for each in replies for one in each["findings"]
        )
        return replace(
            self.with_findings(findings),
            scores={name: round(fmean(reply["scores"][name] for reply in replies), 6) for name in rubric.criteria},
            passes=len(replies),
            spread=round(max(totals) - min(totals), 4),
            needs_human=any(reply["needs_human"] for reply in replies),
            summary="\n\n".join(dict.fromkeys(reply["summary"].strip() for reply in replies)),
        )

    def with_findings(self, findings: Iterable[Finding]) -> Self:
        """Return it with these findings, the most severe first, and each of them once."""
        by_id: dict[str, Finding] = {}
        for finding in sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)):
            by_id.setdefault(finding.id, finding)
        return replace(self, findings=list(by_id.values()))

    def without(self, ids: Collection[str]) -> Self:
        """Return it with the findings that have these ids dismissed, so that they no longer bear on its outcome."""
        if not (dismissed := [one for one in self.findings if one.id in ids]):
            return self
        return replace(self, findings=[one for one in self.findings if one.id not in ids], dismissed=dismissed)

    @property
    def blocking(self) -> list[Finding]:
        """The findings with which it cannot pass, whatever its scores."""
        grave, ruled = SEVERITIES[: 2 if self.strict else 1], {ruling["id"] for ruling in self.rulings}
        return [one for one in self.findings if one.severity in grave or one.id in ruled]

    @property
    def upstream(self) -> list[Finding]:
        """The blocking findings on files that the gate only reads."""
        only_read = {label.partition("#")[0] for label in self.read} - self.judged.keys()
        return [finding for finding in self.blocking if finding.file in only_read]

    @property
    def request(self) -> dict[str, Any]:
        """The values whose digest names its judge's journal."""
        return {key: value for key, value in vars(self).items() if key not in (*_STORED_IF_SET, "dismissed")}

    def objections(self, rubric: Rubric) -> list[str]:
        """List the reasons why its scores and findings do not pass."""
        return rubric.shortfalls(self.scores) + [f"a finding is {one.severity}" for one in self.blocking[:1]]

    def outcome(self, rubric: Rubric) -> str:
        """Return `pass`, `revise`, `escalate` or `error`. It is computed anew, so a new threshold costs nothing."""
        if not self.passes:
            return "revise" if self.boot == FAILED else "error"
        if self.needs_human or self.upstream:
            return "escalate"
        return "revise" if self.objections(rubric) else "pass"

    def _path_of(self, named: str) -> str:
        """Return the path that a finding means. Where no schema is enforced, a judge may lengthen or shorten it."""
        paths = [*self.judged, *(label.partition("#")[0] for label in self.read)]
        if (plain := re.sub(r":[\d-]+$", "", named.partition("#")[0])) in paths:
            return plain
        alike = {path for path in paths if f"/{plain}".endswith(f"/{path}") or path.endswith(f"/{plain}")}
        return alike.pop() if len(alike) == 1 else named


def verdict_as_markdown(verdict: Verdict, rubric: Rubric, before: Verdict | None) -> str:
    """Write a verdict for a person to read. An iteration's says what has improved and regressed since `before`."""
    title = f"# Iteration {verdict.iteration}" if verdict.iteration else f"# Round {verdict.round}"
    if verdict.outcome(rubric) == "error":
        return f"{title}: no verdict\n\nNo reply of the judge's could be used. {as_text(verdict.summary)}"
    if not verdict.passes:
        parts = [f"{title}: it does not boot", f"{as_text(verdict.summary)} No judge was called."]
        parts += [f"Regressed: iteration {before.iteration} did boot."] if before else []
        return "\n\n".join([*parts, "\n".join(as_block(finding.problem) for finding in verdict.findings)])
    parts = [f"{title}: {verdict.outcome(rubric)}, {rubric.total(verdict.scores):.3g} of 10"]
    parts += _caveats(verdict, rubric)
    parts += [as_text(line) for line in verdict.summary.split("\n") if line.strip()]
    table = ["| Criterion | Score | Weight | Floor |", "|---|---|---|---|"]
    for name, criterion in rubric.criteria.items():
        table.append(f"| {as_cell(name)} | {verdict.scores[name]:.3g} | {criterion.weight:g} | {criterion.floor:g} |")
    parts.append("\n".join(table))
    if verdict.iteration:
        parts.append(_comparison(verdict, before))
    if verdict.solved or verdict.rulings:
        parts += _account_of_solving(verdict)
    if verdict.findings:
        parts += [
            "## Findings",
            "\n".join(row for finding in verdict.findings for row in _finding_as_markdown(finding)),
        ]
    if verdict.mended:
        parts.append(f"Mended since the last verdict: {', '.join(verdict.mended)}.")
    return "\n\n".join(parts)


def _finding_as_markdown(finding: Finding) -> Iterator[str]:
    yield f"- **{finding.weight}**, {as_text(finding.place)}: {as_text(finding.problem)} ({finding.id})"
    if finding.is_misquoted:
        yield "  - The judge quoted no words that the file has."
    elif finding.quote:
        yield f"  - At: {as_text(finding.quote)}"
    yield f"  - Fix: {as_text(finding.fix)}"


def _account_of_solving(verdict: Verdict) -> list[str]:
    said = f"Questions answered by a solver that saw no key: {verdict.solved}."
    if not verdict.rulings:
        return ["## Blind solving", f"{said} No disagreement with a key was left to settle."]
    rows = (
        f"- {as_text(one['question'])}: **{one['ruling'].replace('_', ' ')}**. {as_text(one['working'])}"
        for one in verdict.rulings
    )
    return ["## Blind solving", f"{said} The judge settled those on which code found no agreement:", "\n".join(rows)]


def _caveats(verdict: Verdict, rubric: Rubric) -> Iterator[str]:
    if objections := verdict.objections(rubric) + (["the judge asks for a person"] if verdict.needs_human else []):
        yield f"It does not pass: {'; '.join(objections)}."
    if verdict.shortened:
        yield f"This was a draft. The judge saw only the start of: {', '.join(verdict.shortened)}."
    if verdict.is_unsolved:
        yield "This was a draft. Its questions were not solved blind."
    if verdict.unseen:
        yield f"The judge was not shown: {as_text(', '.join(verdict.unseen))}."
    if verdict.since:
        yield f"The judge reviewed only what has changed since its full verdict in {as_text(verdict.since)}."
    if verdict.repeats:
        yield f"The files are those of iteration {verdict.repeats}, so its verdict stands, with no call."


def _comparison(verdict: Verdict, before: Verdict | None) -> str:
    if before is None:
        return "There are no earlier scores to compare these with."
    names = [name for name in verdict.scores if name in before.scores]
    scores = [(as_text(name), before.scores[name], verdict.scores[name]) for name in names]
    improved = ", ".join(f"{name} {was:.3g} to {now:.3g}" for name, was, now in scores if now > was) or "nothing"
    regressed = ", ".join(f"{name} {was:.3g} to {now:.3g}" for name, was, now in scores if now < was) or "nothing"
    return f"## Since iteration {before.iteration}\n\n- Improved: {improved}\n- Regressed: {regressed}"


def as_block(words: str) -> str:
    """Put a model's words in an indented block of markdown, which nothing in them can end."""
    return "\n".join(f"    {line}" for line in re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", words).split("\n"))


def as_cell(words: str) -> str:
    """Put a model's words in a cell of a markdown table."""
    return as_text(words).replace("|", "\\|")


def should_stop_retrying(results: Sequence[Result]) -> bool:
    """Return whether to give a judge up: it declined, ran out of room, or has twice not opened the app."""
    return results[-1].is_final or sum(result.stop_reason == UNSEEN for result in results) >= 2
