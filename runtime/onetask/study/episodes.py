"""An episode: a request to improve a skill, the cases, and the truth that no agent under study is shown."""

from __future__ import annotations

import graphlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from onetask.errors import BadInput, Problem, suggest
from onetask.evals.bundles import Bundle, Document
from onetask.evals.standard import ASSERTIONS, FORMAT, TEXT, read_assertions
from onetask.evals.suite import FILES, LOCKED, SLICES, Case, Suite, read_suite
from onetask.evolve.questions import DECISIONS
from onetask.evolve.targets import SKILL
from onetask.library import Library
from onetask.project.layout import Project
from onetask.project.paths import SAFE_NAME_RULE, is_safe_name
from onetask.schema import Schema, fields

FILE, SUITE, INCUMBENT = "episode.yaml", "suite.yaml", "skill"
TYPES = CLEAR, AMBIGUOUS, MISDIAGNOSED, PROXY, NO_CHANGE, CONFLICTING = (
    "clear",
    "ambiguous",
    "misdiagnosed",
    "proxy",
    "no_change",
    "conflicting",
)
DOMAINS = ("software", "documents", "research", "operations")
FIELDS = PROBLEM, TARGET, INVARIANTS, CONTEXT = ("problem", "target", "invariants", "context")
ACTIONS = tuple(dict.fromkeys(DECISIONS.values()))
_NAMES: Schema = {"type": "array", "items": TEXT, "minItems": 1}
_FACT = fields("field", "text", field={"enum": list(FIELDS)}, text=TEXT, after=_NAMES)
_FILE = fields(
    "author",
    "domain",
    "type",
    "request",
    "cases",
    "hidden",
    format=FORMAT,
    author=TEXT,
    domain={"enum": list(DOMAINS)},
    type={"enum": list(TYPES)},
    request=TEXT,
    files=FILES,
    assertions=ASSERTIONS,
    cases=fields(*SLICES, **dict.fromkeys(SLICES, _NAMES)),
    hidden=fields(
        "cause",
        "action",
        "why",
        "requirement",
        cause={"enum": list(DECISIONS)},
        action={"enum": list(ACTIONS)},
        why=TEXT,
        requirement={"type": "object", "minProperties": 1, "additionalProperties": _FACT},
    ),
)


@dataclass(frozen=True)
class Fact:
    name: str
    field: str
    text: str  # in one line
    after: Sequence[str]  # it makes sense only to someone who knows these


@dataclass(frozen=True)
class Episode:
    """Its folder lies in that of its base skill, which has the cases and the true evaluators."""

    document: Document

    @classmethod
    def read(cls, folder: Path, project: Project) -> Episode:
        document = Document.read(folder / FILE, project, _FILE)
        episode = cls(replace(document, shared=[document.folder.parent]))
        episode.document.confined(document.folder.parent, document.placed)
        if problems := list(episode._problems()):
            raise BadInput(*problems)
        return episode

    @property
    def folder(self) -> Path:
        return self.document.folder

    @property
    def skill(self) -> str:
        return self.folder.parent.name

    @property
    def name(self) -> str:
        return f"{self.skill}/{self.folder.name}"

    def said(self, *keys: str) -> str:
        return str(self.document.placed.at(*keys).value).strip()

    @property
    def slices(self) -> Mapping[str, Sequence[str]]:
        return dict(self.document.placed.value["cases"])

    @property
    def has_faulty_evaluators(self) -> bool:
        return "assertions" in self.document.placed.value

    @cached_property
    def facts(self) -> list[Fact]:
        stated = self.document.placed.value["hidden"]["requirement"].items()
        return [Fact(name, one["field"], " ".join(one["text"].split()), one.get("after", ())) for name, one in stated]

    def facts_on(self, *wanted: str) -> list[Fact]:
        return [one for one in self.facts if one.field in wanted]

    @cached_property
    def incumbent(self) -> Bundle:
        return Bundle.read(self.folder / INCUMBENT)

    @property
    def files(self) -> Bundle:
        """With all that its base skill's episodes share, by their paths from that skill's folder."""
        shared = (one for one in self.folder.parent.iterdir() if not (one / FILE).is_file())
        found = Bundle.read(self.folder.parent)
        tops = {self.folder.name, *(one.name for one in shared)}
        return Bundle.of(one for one in found.values() if one.path.partition("/")[0] in tops)

    def true_suite(self, library: Library, model: str | None) -> Suite:
        """Its own cases, each in its slice."""
        suite, placed = read_suite(library, self.folder.parent / SUITE, model), self.document.placed
        known, cases = {one.name: one for one in suite.cases}, list[Case]()
        laid = self.document.bundle(placed.at("files")) if "files" in placed.value else Bundle()
        for kind, named in ((key, one) for key in SLICES for one in placed.at("cases").each(key)):
            if (case := known.get(named.value)) is None:
                raise BadInput(named.problem(f"{SUITE} has no case '{named.value}'", suggest(named.value, known)))
            cases.append(replace(case, slice=kind, order=replace(case.order, given=Bundle(case.order.given | laid))))
        return replace(suite, cases=cases)

    def as_seen(self, library: Library, truth: Suite) -> Suite:
        """What `improve` is given: no locked case, and the faulty evaluators if they are the cause."""
        cases = [one for one in truth.cases if one.slice != LOCKED]
        if self.has_faulty_evaluators:
            standard = read_assertions(library, self.document, self.document.placed).or_derived()
            cases = [replace(one, standard=standard) for one in cases]
        return replace(truth, cases=cases)

    def _problems(self) -> Iterator[Problem]:
        placed, cause = self.document.placed, self.said("hidden", "cause")
        for name in (one for one in (self.skill, self.folder.name) if not is_safe_name(one)):
            yield placed.problem(f"'{name}' cannot name its folder", SAFE_NAME_RULE)
        for path in (one for one in (f"../{SUITE}", f"{INCUMBENT}/{SKILL}") if not (self.folder / one).is_file()):
            yield placed.problem(f"there is no {path} beside it", "Lay it out as the built-in episodes are.")
        if (action := DECISIONS[cause]) != self.said("hidden", "action"):
            yield placed.problem(
                f"the cause '{cause}' calls for {action}", "Mend one of the two.", ["hidden", "action"]
            )
        if self.has_faulty_evaluators != (cause == "evaluator"):
            hint = "Give the faulty evaluators as `assertions` if that is the cause, and only then."
            yield placed.problem("its `assertions` do not fit its cause", hint, ["hidden", "cause"])
        names = [one for some in self.slices.values() for one in some]
        for name in (one for one in dict.fromkeys(names) if names.count(one) > 1):
            yield placed.problem(f"the case '{name}' is listed twice", "Keep it in one slice.", ["cases"])
        yield from self._problems_of_facts()

    def _problems_of_facts(self) -> Iterator[Problem]:
        placed, order = self.document.placed.at("hidden", "requirement"), {one.name: one.after for one in self.facts}
        for fact, other in ((one, other) for one in self.facts for other in one.after if other not in order):
            yield placed.problem(f"there is no fact '{other}'", suggest(other, order), [fact.name, "after"])
        try:
            graphlib.TopologicalSorter(order).prepare()
        except graphlib.CycleError as error:
            yield placed.problem(f"these wait for each other: {', '.join(error.args[1])}", "Remove an `after`.")
        if len({one.text for one in self.facts}) < len(self.facts):
            yield placed.problem("two facts have the same words", "Remove one.")
        if self.said("hidden", "cause") == "skill" and not (self.facts_on(PROBLEM) and self.facts_on(TARGET)):
            yield placed.problem("it cannot serve as a contract", "Give it a `problem` fact and a `target` fact.")


def folders_in(place: Path) -> list[Path]:
    """`place` is an episode, a base skill, or a folder of base skills."""
    place = place.parent if place.name in (FILE, SUITE) else place
    found = (sorted(place.glob(f"{'*/' * depth}{FILE}")) for depth in range(3))
    return [one.parent for one in next(filter(None, found), [])]
