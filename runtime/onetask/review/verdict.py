"""A verdict: what the judges said of some content, as stored and as a person reads it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean
from typing import Any

from onetask.review.comments import Comment, Comments, as_text, damaged
from onetask.review.rubric import SEVERITIES, Rubric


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
            return "error"
        if self.needs_human or self.upstream:
            return "escalate"
        return "revise" if self.objections(rubric) else "pass"

    def store(self, comments: Comments, gate: str, rubric: Rubric) -> str:
        return comments.add(
            gate,
            "verdict",
            self._for_a_person(rubric),
            verdict=self.outcome(rubric),
            score=rubric.total(self.scores) if self.passes else None,
            **{key: getattr(self, key) for key in ("scores", "passes", "dropped", "spread", "round", "needs_human")},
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

    def _for_a_person(self, rubric: Rubric) -> str:
        if not self.passes:
            return f"# Round {self.round}: no verdict\n\nNo reply of the judge's could be used. {as_text(self.summary)}"
        rows = [f"# Round {self.round}: {self.outcome(rubric)}, {rubric.total(self.scores):.3g} of 10", ""]
        if objections := self.objections(rubric) + ["the judge asks for a person"] * self.needs_human:
            rows += [f"It does not pass: {'; '.join(objections)}.", ""]
        if self.shortened:
            rows += [f"This was a draft. The judge saw only the start of: {', '.join(self.shortened)}.", ""]
        rows += [f"{as_text(line)}\n" for line in self.summary.split("\n") if line.strip()]
        rows += ["| Criterion | Score | Weight | Floor |", "|---|---|---|---|"]
        rows += [f"| {n} | {self.scores[n]:.3g} | {c.weight:g} | {c.floor:g} |" for n, c in rubric.criteria.items()]
        rows += ["", "## Findings", ""] if self.findings else []
        for one in self.findings:
            rows += [
                f"- **{one.severity}**, {as_text(one.file)}: {as_text(one.problem)}",
                f"  - Fix: {as_text(one.fix)}",
            ]
        return "\n".join(rows)
