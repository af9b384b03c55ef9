"""A verdict: what the judges said of some content, as stored and as a person reads it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean
from typing import Any

from onetask.review.comments import Comment, Comments, damaged
from onetask.review.rubric import SEVERITIES, Rubric
from onetask.review.wording import for_a_person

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
            for_a_person(self, rubric, before),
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
