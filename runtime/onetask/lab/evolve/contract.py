"""What a person agrees to before any candidate exists: the contract, and the slices of the cases."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from onetask.errors import BadInput
from onetask.lab.evals.bundles import FORMAT, TEXT, Bundle, Data, Document, list_of, require_valid
from onetask.lab.evals.criteria import Criteria, Requirement, read_assertion
from onetask.lab.evals.suite import CHALLENGE, COUNT, LOCKED, REGRESSION, TARGET, TRIGGER, Case
from onetask.lab.evolve.ledger import Change, Guard
from onetask.library import Library
from onetask.project import files
from onetask.project.files import digest
from onetask.project.source import Source, dump_yaml
from onetask.schema import Schema, object_schema
from onetask.words import some
from onetask.workflow.spec import Located

VALIDATION = (TARGET, REGRESSION, CHALLENGE)
_MOST_TRIGGERS, _FEWEST_FOR_A_LOCK, _FEWEST_TO_KEEP = 4, 8, 6
_HANDLED = 0.7  # a case on which the incumbent scores this is one to guard
CONTRACT_FILE = "contract.yaml"
DEFAULT_CANDIDATES, DEFAULT_WORDS, DEFAULT_ROLLOUTS = 2, 150, 200
MOST_WORDS = 10**6
_FRACTION: Schema = {"type": "number", "minimum": 0, "maximum": 1}
_KEYS: dict[str, tuple[Schema, str]] = {
    "problem": (TEXT, ""),
    "owner": ({"enum": ["skill"]}, "the prompt or skill itself, since no other fault leads to an edit"),
    "target": (TEXT, ""),
    "invariants": (
        list_of({**TEXT, "type": ["string", "object"]}),
        "each holds in every run: a sentence for the judge, an assertion as in a suite, or {keeps: WORDS}",
    ),
    "hypothesis": (TEXT, ""),
    "scope": (
        object_schema("files", "words", files=list_of(TEXT, 1), words={**COUNT, "maximum": MOST_WORDS}),
        "the files that an edit may touch, and the most words that it may add and remove",
    ),
    "delta": ({**_FRACTION, "maximum": 0.9}, "the smallest gain worth having, where scores run from 0 to 1"),
    "alpha": ({"type": "number", "minimum": 0.001, "maximum": 0.25}, "the accepted rate of false promotions"),
    "rho": (_FRACTION, "the cap on critical regressions, as a share of the cases that could have one"),
    "critical_drop": ({**_FRACTION, "minimum": 0.01}, "a case that falls this far is a critical regression"),
    "target_weight": ({**_FRACTION, "maximum": 100}, "of the judge's score for `target`, beside the cases' assertions"),
    "candidates": ({**COUNT, "maximum": 10}, ""),
    "repeats": (COUNT, "of each version on each case"),
    "rollouts": ({**COUNT, "maximum": 10**6}, "the most runs that the trial may make"),
}
SCHEMAS = {key: schema for key, (schema, _) in _KEYS.items()}
_SCHEMA = object_schema(*_KEYS, format=FORMAT, **SCHEMAS)
_PREAMBLE = (
    "# Model-authored, for you to edit. Once it is confirmed, the ledger's copy holds and this file is not read.\n"
)


def slice_sizes(cases: int) -> tuple[int, int]:
    """Returns how many of that many cases trigger, and how many are locked."""
    return min(max(cases // 5, 1), _MOST_TRIGGERS), cases // 6 if cases >= _FEWEST_FOR_A_LOCK else 0


def inputs_of(case: Case) -> str:
    """Returns a digest that is the same for one case under any name, in any suite."""
    return digest([case.task.given.digests(), case.task.instructions, dict(case.options), case.only])


@dataclass(frozen=True)
class Slices:
    """Which cases serve the diagnosis, which decide the trial, and which serve only its final report."""

    cases: Sequence[Case]
    kinds: Mapping[str, str]  # a case that is yet to be screened has none

    @classmethod
    def of(cls, change: Change, cases: Sequence[Case]) -> Self:
        """Sorts the cases. One that an agent was shown is never held out, and after the contract none may change."""
        last, is_fixed = change.last("sliced"), change.is_confirmed
        stored, shown = last.get("slices", {}), {one for line in change.all("sliced") for one in line["shown"]}
        _refuse_duplicates(cases)
        if is_fixed:
            _require_unchanged(last, cases)
        elif not any(stored.get(one.name) == TRIGGER or inputs_of(one) in shown for one in cases):
            stored = {}  # these are other cases, or nothing has been shown yet

        def kind_of(case: Case) -> str | None:
            earlier = stored.get(case.name)
            kind = (earlier or case.slice) if is_fixed else (case.slice or earlier)
            if inputs_of(case) in shown:
                return TRIGGER
            if earlier == LOCKED and kind in VALIDATION:
                return LOCKED
            return kind or (TARGET if is_fixed or change.is_draft else None)

        kinds = {case.name: kind for case in cases if (kind := kind_of(case))}
        if not (stored or is_fixed or LOCKED in kinds.values() or change.lacks(Guard.LOCK)):
            # The locked cases are chosen by name, so that nothing that was seen has a say in it.
            free = [one.name for one in cases if kinds.get(one.name) != TRIGGER]
            spare = min(slice_sizes(len(cases))[1], max(len(free) - _FEWEST_TO_KEEP, 0))
            kinds |= dict.fromkeys(sorted(free, key=lambda one: (one in kinds, digest(one)))[:spare], LOCKED)
        if TRIGGER in kinds.values():
            kinds = {case.name: kinds.get(case.name, TARGET) for case in cases}
        return cls(cases, kinds)

    def of_kind(self, *kinds: str | None) -> list[Case]:
        return [case for case in self.cases if self.kinds.get(case.name) in kinds]

    @property
    def validation(self) -> list[Case]:
        return self.of_kind(*VALIDATION)

    def screened(self, scores: Mapping[str, float | None]) -> Self:
        """Makes the incumbent's worst cases the triggers. The trial runs the others afresh, so bad luck is no gain."""
        known = {name: 1.0 if score is None else score for name, score in scores.items()}
        worst = sorted(known, key=lambda name: (known[name], digest(name)))[: slice_sizes(len(self.cases))[0]]
        rest = {one.name: REGRESSION if known.get(one.name, 0) >= _HANDLED else TARGET for one in self.cases}
        return replace(self, kinds={**rest, **self.kinds, **dict.fromkeys(worst, TRIGGER)})

    @property
    def digests(self) -> dict[str, str]:
        groups = {TRIGGER: [TRIGGER], "validation": VALIDATION, LOCKED: [LOCKED]}
        return {name: digest(sorted(map(_case_version, self.of_kind(*kinds)))) for name, kinds in groups.items()}

    def record(self, change: Change) -> None:
        """Adds the slices to the ledger, if they are not as it last had them."""
        values = {
            "slices": dict(self.kinds),
            "digests": self.digests,
            "cases": {one.name: _case_version(one) for one in self.cases},
            "shown": list(map(inputs_of, self.of_kind(TRIGGER))),
        }
        if any(change.last("sliced").get(key) != value for key, value in values.items()):
            change.add("sliced", **values)


def deciding_slices(without: Collection[str]) -> list[str]:
    """Returns the slices whose cases decide a trial, when these guards are switched off."""
    if Guard.GATE in without:
        return [TRIGGER]
    target = TRIGGER if Guard.HELD_OUT_SLICE in without else TARGET
    return [target, CHALLENGE] if Guard.REGRESSION_SLICE in without else [target, REGRESSION, CHALLENGE]


def _case_version(case: Case) -> str:
    return digest([inputs_of(case), list(case.task.delivers), case.criteria.version, case.criteria.derived_weight])


def _refuse_duplicates(cases: Sequence[Case]) -> None:
    seen: dict[str, str] = {}
    for case in cases:
        if (first := seen.setdefault(inputs_of(case), case.name)) != case.name:
            raise BadInput(f"The cases '{first}' and '{case.name}' are the same, and would count as two. Remove one.")


def _require_unchanged(last: Mapping[str, Mapping[str, str]], cases: Sequence[Case]) -> None:
    now = {case.name: _case_version(case) for case in cases}
    if changed := [name for name, one in last["cases"].items() if now.get(name) != one]:
        raise BadInput(
            f"Since the contract was confirmed, cases have been changed or removed: {some(changed)}. "
            "Put them back, since cases can only be added now; or discard this change and begin anew."
        )


@dataclass(frozen=True)
class Terms:
    """The numbers by which a trial is decided. The contract's file says what each means."""

    delta: float = 0.05
    alpha: float = 0.05
    rho: float = 0.05
    critical_drop: float = 0.5

    def fewest_cases(self, looks: int) -> int:
        """Returns the fewest cases that a candidate with a gain of just delta would not all win too often by luck."""
        return max(math.ceil(math.log(self.alpha / looks) / math.log((1 + self.delta) / 2)), 2)


class Contract:
    """A change's contract as it was confirmed, or else as its file stands."""

    def __init__(self, library: Library, change: Change) -> None:
        if confirmed := change.last("confirmed"):
            source = Source(f"{change.address}/{CONTRACT_FILE}", dump_yaml(confirmed["contract"]))
            document = Document(Located(source, (), confirmed["contract"]), change.folder, library.project)
        else:
            document = Document.read(change.folder / CONTRACT_FILE, library.project, _SCHEMA)
        self.values: Data = {key: document.placed.value[key] for key in _KEYS}
        self.terms = Terms(*(self.values[key] for key in asdict(Terms())))
        self.candidates, self.repeats = int(self.values["candidates"]), int(self.values["repeats"])
        self.kept_words: list[str] = []  # invariants on the prompt's own text
        self.invariants = Criteria()  # those on its work
        for number, one in enumerate(document.placed.each("invariants"), 1):
            if isinstance(one.value, str):
                told = library.message("invariant", text=one.value)
                self.invariants += Criteria(requirements=(Requirement(f"I{number}", told, 1),))
            elif "keeps" in one.value:
                require_valid(one, object_schema(keeps=TEXT))
                self.kept_words.append(one.value["keeps"])
            elif one.value.keys() & {"run", "file", "workflow"} and "rubric" not in one.value:
                self.invariants += Criteria((replace(read_assertion(library, document, one).assertions[0], weight=1),))
            else:
                hint = "Write a sentence, in quotes if it has a colon; or give `keeps`, `file`, `run` or `workflow`."
                raise BadInput(one.problem("this invariant does not say what it tests", hint))

    def lost_words(self, version: Bundle) -> list[str]:
        """Returns the words that an invariant keeps and this version lacks."""
        text = " ".join(" ".join(one.text or "" for one in version.values()).split())
        return [one for one in self.kept_words if " ".join(one.split()) not in text]

    def wording(self, name: str) -> str:
        """Returns the text of the invariant that has this name among a run's requirements."""
        return str(self.values["invariants"][int(name[1:]) - 1])


def count_rollouts(repeats: int, validation: int, locked: int, candidates: int) -> int:
    """Returns the most runs that a trial on that many cases makes."""
    return repeats * (validation * (1 + candidates) + locked * 2)


def write_contract(change: Change, values: Mapping[str, Any]) -> None:
    rows = []
    for key, (_, meaning) in _KEYS.items():
        first, _, rest = dump_yaml({key: values[key]}).partition("\n")
        rows.append(f"{first}{f' # {meaning}' if meaning else ''}\n{rest}")
    change.save_file(CONTRACT_FILE, f"{_PREAMBLE}format: {files.FORMAT}\n{''.join(rows)}")


def set_numbers(change: Change, numbers: Mapping[str, float]) -> None:
    """Sets these keys in the contract's file, and leaves its other text as it is."""
    text = change.read_file(CONTRACT_FILE).rstrip("\n") + "\n"
    for key, value in numbers.items():
        line = dump_yaml({key: value}).strip()
        text, times = re.subn(rf"(?m)^{key}: *[^\s#]*", line, text)
        text += "" if times else f"{line}\n"
    change.save_file(CONTRACT_FILE, text)
