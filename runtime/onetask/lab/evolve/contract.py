"""What a person agrees to before any candidate exists: the contract, and the slices of the cases."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from onetask.errors import BadInput
from onetask.lab.evals.bundles import Bundle, Document, require
from onetask.lab.evals.criteria import FORMAT, TEXT, Criteria, Requirement, read_assertion
from onetask.lab.evals.suite import CHALLENGE, COUNT, LOCKED, REGRESSION, TARGET, TRIGGER, Case
from onetask.lab.evolve.ledger import Change
from onetask.library import Library
from onetask.project import files
from onetask.project.files import digest
from onetask.project.source import Source, dump_yaml
from onetask.schema import Schema, object_schema
from onetask.store.record import save_version
from onetask.words import some
from onetask.workflow.spec import Located

ELICITATION = "elicitation"  # no diagnosis, questions or contract: the request goes to a plain rewriter
GATE = "gate"  # the candidate that does best on the triggering cases is taken
QUESTIONS = "questions"  # nothing is asked
LOCK = "lock"  # no case is set aside for the report

CLASSIFIER = "classifier"  # the diagnosis says only whether to edit
ADAPTIVE = "adaptive-questions"  # one fixed form is asked
CONTRACT = "contract"  # the editor is told no problem, target or invariant, and none is enforced
NO_CHANGE = "no-change"  # every diagnosis leads to an edit
SIZE_LIMIT = "size-limit"
HELD_OUT = "held-out-slice"  # the triggering cases stand in for it
REGRESSION_SLICE = "regression-slice"
BOUND = "confidence-bound"  # the mean gain is taken at its word
INSUFFICIENT = "insufficient-evidence"  # an undecided trial goes by the sign of its gain
LEDGER = "ledger"  # no agent hears of an earlier round or candidate
ABLATIONS = (
    CLASSIFIER,
    ADAPTIVE,
    CONTRACT,
    NO_CHANGE,
    SIZE_LIMIT,
    HELD_OUT,
    REGRESSION_SLICE,
    BOUND,
    INSUFFICIENT,
    LEDGER,
)


def deciding_slices(without: Collection[str]) -> list[str]:
    if GATE in without:
        return [TRIGGER]
    return [TRIGGER if HELD_OUT in without else TARGET, *[REGRESSION] * (REGRESSION_SLICE not in without), CHALLENGE]


VALIDATION = (TARGET, REGRESSION, CHALLENGE)
_MOST_TRIGGERS, _FEWEST_FOR_A_LOCK, _FEWEST_TO_KEEP = 4, 8, 6
_HANDLED = 0.7  # a case on which the incumbent scores this is one to guard


def shares(cases: int) -> tuple[int, int]:
    """How many of them trigger, and how many are locked."""
    return min(max(cases // 5, 1), _MOST_TRIGGERS), cases // 6 if cases >= _FEWEST_FOR_A_LOCK else 0


def inputs_of(case: Case) -> str:
    """The same for one case under any name, in any suite."""
    return digest([case.order.given.digests(), case.order.task, dict(case.options), case.only])


@dataclass(frozen=True)
class Slices:
    cases: Sequence[Case]
    kinds: Mapping[str, str]  # a case that is yet to be screened has none

    @classmethod
    def of(cls, change: Change, cases: Sequence[Case]) -> Slices:
        """A case that has been shown is never held out, and from the contract on, cases can only be added."""
        last, is_fixed = change.last("sliced"), bool(change.all("confirmed"))
        stored, shown = last.get("slices", {}), {one for line in change.all("sliced") for one in line["shown"]}
        _refuse_twins(cases)
        if is_fixed:
            _require_unchanged(last, cases)
        elif not any(stored.get(one.name) == TRIGGER or inputs_of(one) in shown for one in cases):
            stored = {}  # these are other cases, or nothing has been shown yet
        kinds = {}
        for case in cases:
            kind = stored.get(case.name) or case.slice if is_fixed else case.slice or stored.get(case.name)
            kind = LOCKED if stored.get(case.name) == LOCKED and kind in VALIDATION else kind
            if (
                kind := TRIGGER
                if inputs_of(case) in shown
                else kind or (TARGET if is_fixed or change.is_draft else None)
            ):
                kinds[case.name] = kind
        if not (stored or is_fixed or LOCKED in kinds.values() or LOCK in change.without):
            # By name, so that nothing seen has a say in it.
            free = [one.name for one in cases if kinds.get(one.name) != TRIGGER]
            spare = min(shares(len(cases))[1], max(len(free) - _FEWEST_TO_KEEP, 0))
            kinds |= dict.fromkeys(sorted(free, key=lambda one: (one in kinds, digest(one)))[:spare], LOCKED)
        if TRIGGER in kinds.values():
            kinds = {case.name: kinds.get(case.name, TARGET) for case in cases}
        return cls(cases, kinds)

    def among(self, *kinds: str | None) -> list[Case]:
        return [case for case in self.cases if self.kinds.get(case.name) in kinds]

    def screened(self, scores: Mapping[str, float]) -> Slices:
        """The incumbent's worst cases trigger. The trial runs the others afresh, so their bad luck is no gain."""
        worst = sorted(scores, key=lambda name: (scores[name], digest(name)))[: shares(len(self.cases))[0]]
        rest = {one.name: REGRESSION if scores.get(one.name, 0) >= _HANDLED else TARGET for one in self.cases}
        return Slices(self.cases, {**rest, **self.kinds, **dict.fromkeys(worst, TRIGGER)})

    @property
    def digests(self) -> dict[str, str]:
        groups = {TRIGGER: [TRIGGER], "validation": VALIDATION, LOCKED: [LOCKED]}
        return {name: digest(sorted(map(_version, self.among(*kinds)))) for name, kinds in groups.items()}

    def record(self, change: Change) -> None:
        said = {
            "slices": dict(self.kinds),
            "digests": self.digests,
            "cases": {one.name: _version(one) for one in self.cases},
            "shown": list(map(inputs_of, self.among(TRIGGER))),
        }
        if any(change.last("sliced").get(key) != value for key, value in said.items()):
            change.add("sliced", **said)


def _version(case: Case) -> str:
    return digest([inputs_of(case), list(case.order.delivers), case.standard.version, case.standard.to_derive])


def _refuse_twins(cases: Sequence[Case]) -> None:
    seen: dict[str, str] = {}
    for case in cases:
        if (first := seen.setdefault(inputs_of(case), case.name)) != case.name:
            raise BadInput(f"The cases '{first}' and '{case.name}' are the same, and would count as two. Remove one.")


def _require_unchanged(last: Mapping[str, Mapping[str, str]], cases: Sequence[Case]) -> None:
    now = {case.name: _version(case) for case in cases}
    if changed := [name for name, one in last["cases"].items() if now.get(name) != one]:
        raise BadInput(
            f"Since the contract was confirmed, cases have been changed or removed: {some(changed)}. "
            "Put them back, since cases can only be added now; or discard this change and begin anew."
        )


CONTRACT_FILE = "contract.yaml"
DEFAULT_CANDIDATES, DEFAULT_WORDS, DEFAULT_ROLLOUTS = 2, 150, 200
MOST_WORDS = 10**6
_SHARE: Schema = {"type": "number", "minimum": 0, "maximum": 1}
_KEYS: dict[str, tuple[Schema, str]] = {
    "problem": (TEXT, ""),
    "owner": ({"enum": ["skill"]}, "the prompt or skill itself, since no other fault leads to an edit"),
    "target": (TEXT, ""),
    "invariants": (
        {"type": "array", "items": {**TEXT, "type": ["string", "object"]}},
        "each holds in every run: a sentence for the judge, an assertion as in a suite, or {keeps: WORDS}",
    ),
    "hypothesis": (TEXT, ""),
    "scope": (
        object_schema(
            "files",
            "words",
            files={"type": "array", "items": TEXT, "minItems": 1},
            words={**COUNT, "maximum": MOST_WORDS},
        ),
        "the files that an edit may touch, and the most words that it may add and remove",
    ),
    "delta": ({**_SHARE, "maximum": 0.9}, "the smallest gain worth having, where scores run from 0 to 1"),
    "alpha": ({"type": "number", "minimum": 0.001, "maximum": 0.25}, "the accepted rate of false promotions"),
    "rho": (_SHARE, "the cap on critical regressions, as a share of the cases that could have one"),
    "critical_drop": ({**_SHARE, "minimum": 0.01}, "a case that falls this far is a critical regression"),
    "target_weight": ({**_SHARE, "maximum": 100}, "of the judge's score for `target`, beside the cases' assertions"),
    "candidates": ({**COUNT, "maximum": 10}, ""),
    "repeats": (COUNT, "of each version on each case"),
    "rollouts": ({**COUNT, "maximum": 10**6}, "the most runs that the trial may make"),
}
SCHEMAS = {key: schema for key, (schema, _) in _KEYS.items()}
_SCHEMA = object_schema(*_KEYS, format=FORMAT, **SCHEMAS)
_PREAMBLE = (
    "# Model-authored, for you to edit. Once it is confirmed, the ledger's copy holds and this file is not read.\n"
)


@dataclass(frozen=True)
class Terms:
    delta: float = 0.05
    alpha: float = 0.05
    rho: float = 0.05
    critical_drop: float = 0.5

    def fewest_cases(self, looks: int) -> int:
        """With fewer, a candidate that gains just delta could win on every case more often than alpha allows."""
        return max(math.ceil(math.log(self.alpha / looks) / math.log((1 + self.delta) / 2)), 2)


@dataclass(frozen=True)
class Contract:
    said: dict[str, Any]
    kept_words: Sequence[str]  # invariants on the prompt's own text
    invariants: Criteria  # on its work

    @classmethod
    def of(cls, library: Library, change: Change) -> Contract:
        """As it was confirmed, or else as its file stands."""
        if confirmed := change.last("confirmed"):
            source = Source(f"{change.address}/{CONTRACT_FILE}", dump_yaml(confirmed["contract"]))
            document = Document(Located(source, (), confirmed["contract"]), change.folder, library.project)
        else:
            document = Document.read(change.folder / CONTRACT_FILE, library.project, _SCHEMA)
        words, standard = [], Criteria()
        for number, one in enumerate(document.placed.each("invariants"), 1):
            if isinstance(one.value, str):
                told = library.message("invariant", text=one.value)
                standard += Criteria(requirements=(Requirement(f"I{number}", told, 1),))
            elif "keeps" in one.value:
                require(one, object_schema(keeps=TEXT))
                words.append(one.value["keeps"])
            elif one.value.keys() & {"run", "file", "workflow"} and "rubric" not in one.value:
                standard += Criteria((replace(read_assertion(library, document, one).assertions[0], weight=1),))
            else:
                hint = "Write a sentence, in quotes if it has a colon; or give `keeps`, `file`, `run` or `workflow`."
                raise BadInput(one.problem("this invariant does not say what it tests", hint))
        return cls({key: document.placed.value[key] for key in _KEYS}, words, standard)

    @property
    def terms(self) -> Terms:
        return Terms(*(self.said[key] for key in asdict(Terms())))

    @property
    def candidates(self) -> int:
        return int(self.said["candidates"])

    @property
    def repeats(self) -> int:
        return int(self.said["repeats"])

    def lost_words(self, version: Bundle) -> list[str]:
        text = " ".join(" ".join(one.text or "" for one in version.values()).split())
        return [one for one in self.kept_words if " ".join(one.split()) not in text]

    def wording(self, name: str) -> str:
        """Of the invariant that has this name among a run's requirements."""
        return str(self.said["invariants"][int(name[1:]) - 1])


def count_rollouts(repeats: int, validation: int, locked: int, candidates: int) -> int:
    """The most runs in a trial of that many cases."""
    return repeats * (validation * (1 + candidates) + locked * 2)


def write_contract(change: Change, values: Mapping[str, Any]) -> None:
    rows = []
    for key, (_, meaning) in _KEYS.items():
        first, _, rest = dump_yaml({key: values[key]}).partition("\n")
        rows.append(f"{first}{f' # {meaning}' if meaning else ''}\n{rest}")
    _save(change, f"{_PREAMBLE}format: {files.FORMAT}\n{''.join(rows)}")


def set_numbers(change: Change, numbers: Mapping[str, float]) -> None:
    """In its file, whose other words stay as they are."""
    text = files.read_text(change.folder / CONTRACT_FILE, f"{change.address}/{CONTRACT_FILE}").rstrip("\n") + "\n"
    for key, value in numbers.items():
        said = dump_yaml({key: value}).strip()
        text, times = re.subn(rf"(?m)^{key}: *[^\s#]*", said, text)
        text += "" if times else f"{said}\n"
    _save(change, text)


def _save(change: Change, text: str) -> None:
    if (path := change.folder / CONTRACT_FILE).is_file():
        save_version(change.ledger.project, f"{change.address}/{CONTRACT_FILE}", path.read_bytes())
    files.write_atomic(path, text)
