"""One round of diagnosis: whose fault it is, what is still open, and what to ask."""

from __future__ import annotations

import graphlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from onetask.errors import BadInput
from onetask.lab.evals.bundles import Bundle
from onetask.lab.evals.criteria import Command
from onetask.lab.evals.evaluation import Evaluation
from onetask.lab.evals.runs import Run, journals_of, read_conversations
from onetask.lab.evals.suite import ALONE, TRIGGER, Case
from onetask.lab.evolve import ledger
from onetask.lab.evolve.agents import AgentCaller, Variant, redact
from onetask.lab.evolve.contract import ADAPTIVE, CLASSIFIER, ELICITATION, LEDGER, NO_CHANGE, QUESTIONS, Slices
from onetask.lab.evolve.history import Incident
from onetask.lab.evolve.ledger import CLARIFY, REPAIR, RETAIN, REVISE, Change
from onetask.lab.evolve.trial import Bench
from onetask.project.files import Line
from onetask.project.source import dump_yaml

DECISIONS = {
    "skill": REVISE,
    **dict.fromkeys(("routing", "tool", "data", "model", "evaluator"), REPAIR),
    "spec": CLARIFY,
    **dict.fromkeys(("noise", "nobody"), RETAIN),
}
ENOUGH_CONFIDENCE, LEAST_CONFIDENCE, LEAST_GAIN = 0.9, 0.5, 0.1
MOST_AT_ONCE, DEFAULT_TURNS = 3, 3


@dataclass(frozen=True)
class Question:
    """Something that must be decided, as the diagnosis names it."""

    id: str
    field: str
    question: str
    after: Sequence[str]
    critical: bool
    could_alter: bool  # the decision
    gain: float
    answer: str  # if it has a source, the project's; else a guess, which is offered with the question
    source: str = ""
    quote: str = ""


@dataclass(frozen=True)
class NextStep:
    decision: str
    stopped: str | None  # why no more is asked
    ask: Sequence[Question] = ()


def flaws(tree: Sequence[Question], answered: Collection[str]) -> list[str]:
    ids = [one.id for one in tree]
    found = [f"The id '{one}' is used twice." for one in dict.fromkeys(ids) if ids.count(one) > 1]
    unknown = ((one, other) for one in tree for other in one.after if other not in (*ids, *answered))
    found += [f"'{one.id}' comes after '{other}', which is not listed." for one, other in unknown]
    try:
        graphlib.TopologicalSorter({one.id: one.after for one in tree}).prepare()
    except graphlib.CycleError as error:
        found.append(f"These wait for each other: {', '.join(error.args[1])}.")
    return found


def unsettled(tree: Sequence[Question], answered: Collection[str]) -> list[Question]:
    return [one for one in tree if not one.source and one.id not in answered]


def next_step(
    owner: str, confidence: float, tree: Sequence[Question], answered: Collection[str], turns_left: int
) -> NextStep:
    left = {one.id: one for one in unsettled(tree, answered)}

    def with_followers(one: Question) -> list[Question]:
        found = [one]
        for known in found:  # it grows
            found += [other for other in left.values() if known.id in other.after and other not in found]
        return found

    def worth(one: Question) -> tuple[bool, float]:
        """A question is worth as much as the best that it opens the way to."""
        return max((other.could_alter, other.gain) for other in with_followers(one))

    ready = sorted((one for one in left.values() if left.keys().isdisjoint(one.after)), key=worth, reverse=True)
    useful = [one for one in ready if worth(one) >= (False, LEAST_GAIN)]
    is_unclear = DECISIONS[owner] == CLARIFY or confidence < LEAST_CONFIDENCE
    decision = CLARIFY if is_unclear else DECISIONS[owner]
    if not any(one.critical for one in left.values()) and not (is_unclear and useful):
        return NextStep(decision, "settled")
    if confidence >= ENOUGH_CONFIDENCE and not is_unclear:
        return NextStep(decision, "confident")
    if not useful:
        return NextStep(decision, "little_to_gain")
    return NextStep(CLARIFY, None, useful[:MOST_AT_ONCE]) if turns_left > 0 else NextStep(CLARIFY, "turn_limit")


_HIDDEN = (
    "prompts/evolve/",
    "prompts/study/",
    "prompts/score/",
    "prompts/rubrics/",
    "prompts/views/",
    "prompts/runtime/",
)


@dataclass(frozen=True)
class Evidence:
    shown: dict[str, str]  # the most telling first
    more: dict[str, str]

    @classmethod
    def of(
        cls, bench: Bench, slices: Slices, triggers: Evaluation, history: Mapping[str, Sequence[Incident]]
    ) -> Evidence:
        library, target, runs = bench.pool.session.library, bench.target, [run for run in triggers.runs if run.is_over]
        own = {target.home + path: one.text for path, one in bench.parent.items() if one.text}
        cases = {
            f"cases/{one.name}.yaml": dump_yaml(_case(triggers, one.name, history)) for one in triggers.suite.cases
        }
        in_turn = sorted(runs, key=lambda run: (run.repeat, run.label))
        work = {f"{_folder(run)}/{path}": one.shown_text for run in in_turn for path, one in run.work.delivered.items()}
        more = _prompts(bench, slices)
        for case in triggers.suite.cases:
            more |= {f"cases/{case.name}/given/{one.path}": one.shown_text for one in case.order.references}
        more |= {f"{_folder(run)}.transcript.txt": "\n\n".join(_transcript(run)) for run in runs}
        work |= {
            path: more[path]
            for path in [f"prompts/workflows/{bench.base.workflow}.yaml"]
            if path in more and bench.base.workflow != ALONE
        }
        root = library.project.root
        shown, more = ({path: redact(text, root) for path, text in one.items()} for one in (cases | work, more))
        return cls({**own, **shown}, more)

    def text(self, path: str) -> str | None:
        return self.shown.get(path, self.more.get(path))


def require_apart(bench: Bench, slices: Slices) -> None:
    """A skill is shown whole to its editor, and its runs can read all of it."""
    target, held_out = bench.target, _held_out(slices)
    is_within = target.is_skill and bench.suite.arms[0].placed.source.name.startswith(target.place)
    if is_within or (target.is_skill and any(one.digest in held_out for one in bench.parent.values())):
        raise BadInput(f"The cases lie in {target.place}, where its editor would read them. Move them out, to suites/.")


def _held_out(slices: Slices) -> set[str]:
    """The digests of the files that only other cases than the triggering ones have."""

    def files_of(cases: Iterable[Case]) -> set[str]:
        return {one.digest for case in cases for one in case.order.given.values() if one.raw.strip()}

    return files_of(slices.cases) - files_of(slices.among(TRIGGER))


def _prompts(bench: Bench, slices: Slices) -> dict[str, str]:
    """Agents, skills, workflows and schemas. Other data, and a suite's `project_files`, may hold cases or answers."""
    library, tests = bench.pool.session.library, (one.test for case in slices.cases for one in case.standard.assertions)
    hidden = _held_out(slices) | {
        one.digest for test in tests if isinstance(test, Command) for one in test.files.values()
    }
    barred = (*_HIDDEN, *bench.base.project_files, bench.suite.arms[0].placed.source.name)
    built_in = Bundle.read(library.built_in, "prompts")
    files = Bundle.of(one for one in built_in.values() if not one.path.startswith("prompts/skills/")) | bench.base.files
    return {
        path: one.text
        for path, one in files.items()
        if path.endswith(".md") or path.startswith(("prompts/workflows/", "prompts/schemas/"))
        if one.text and one.digest not in hidden and not path.startswith(barred)
    }


def _folder(run: Run) -> str:
    return f"cases/{run.staged.case.name}/run-{run.repeat}"


def _case(triggers: Evaluation, name: str, history: Mapping[str, Sequence[Incident]]) -> dict[str, object]:
    runs = [run for run in triggers.runs if run.staged.case.name == name]
    case, arm = runs[0].staged.case, runs[0].staged.arm
    said = {"brief": case.order.brief, "task": case.order.task, "workflow": arm.workflow, "step": case.only}
    past = [{one.kind: one.text} for one in history.get(name, ())]
    return {
        key: one
        for key, one in {**said, "in_past_runs": past, "runs": [_run(triggers, one) for one in runs]}.items()
        if one
    }


def _run(triggers: Evaluation, run: Run) -> dict[str, object]:
    score = triggers.score_of(run)
    if score is None:
        return {"ended": f"{run.trace.ended}. {run.trace.detail}"}
    requirements = [
        {
            "asks": one.description,
            "passes": [{"score": each.scores[one.name], "evidence": each.evidence[one.name]} for each in score.passes],
        }
        for one in score.standard.requirements
        if score.passes
    ]
    said = {
        "why": score.why,
        "ended": f"{run.trace.ended}. {run.trace.detail}".strip(". "),
        "assertions": [{"name": one.name, "score": one.value, "problems": one.problems} for one in score.tried],
        "requirements": requirements,
        "tool_uses": run.trace.process.get("tool_uses"),
        "tool_errors": run.trace.process.get("tool_errors"),
    }
    return {"files": f"{_folder(run)}/", "score": score.value, **{key: one for key, one in said.items() if one}}


def _transcript(run: Run) -> Iterator[str]:
    for talk in read_conversations(journals_of(run.folder)):
        yield f"# {talk.who}"
        yield from (f"## {role}\n{text}" for role, text in talk.turns)


CLASSIFIES = "classifies"  # an input of its prompt


def answered(change: Change) -> dict[str, Line]:
    return {line["id"]: line for line in change.all("answered")}


def heard(change: Change) -> dict[str, object]:
    """All that the person has said, for a request to a model."""
    given = [{key: line[key] for key in ("id", "question", "answer")} for line in answered(change).values()]
    return {
        "request": change.opening["request"],
        "answers": given,
        "remarks": [one.text for one in ledger.comments_on(change, None)],
    }


async def diagnose(change: Change, asker: AgentCaller, evidence: Evidence) -> dict[str, Any]:
    """Returns its line for the ledger."""
    without = change.without
    if ELICITATION in without:
        return _undiagnosed(change, NextStep(REVISE, "settled"))
    if ADAPTIVE in without and not change.all("diagnosed"):
        return _undiagnosed(change, NextStep(CLARIFY, None, _form(asker)))
    said = [one.key for one in ledger.all_comments(change)]
    ledger.record_answers(change)
    settled, last = answered(change), {} if LEDGER in without else change.last("diagnosed")

    def vet(reply: Any) -> list[str]:
        tree = [Question(**one) for one in reply["decisions"]]
        unfounded = [one for one in tree if one.source and one.id not in settled and not _is_borne_out(one, evidence)]
        found = [
            f"The `quote` of '{one.id}' is not in {one.source}. Copy it exactly, or leave `source` empty."
            for one in unfounded
        ]
        needed = ("problem", "target", "hypothesis") if reply["owner"] == "skill" or NO_CHANGE in without else ()
        return [
            *flaws(tree, settled),
            *found,
            *(f"`{key}` is empty." for key in needed if not reply[key].strip()),
        ]

    earlier = [
        {key: one[key] for key in ("id", "question", "after", "source", "quote")}
        for one in last.get("decisions", ())
        if one["id"] not in settled
    ]
    values = {**heard(change), "place": change.place, "earlier": earlier, "evidence": last.get("evidence")}
    reply = await asker.ask("diagnose", values, evidence.shown, evidence.more, vet, _variant(change, asker))
    tree = [Question(**one) for one in reply["decisions"]]
    turns_left = change.settings.get("turns", DEFAULT_TURNS) - sum(
        bool(one["asked"]) for one in change.all("diagnosed")
    )
    may_ask = not {QUESTIONS, ADAPTIVE} & {*without}
    step = next_step(reply["owner"], reply["confidence"], tree if may_ask else (), settled, turns_left)
    step = replace(step, decision=REVISE) if NO_CHANGE in without and not step.ask else step
    left = [one.id for one in unsettled(tree, settled) if one not in step.ask]
    found = {key: reply[key] for key in ("evidence", "owner", "confidence", "advice", "decisions")}
    found["contract"] = {key: reply[key] for key in ("problem", "target", "invariants", "hypothesis")}
    found["contract"]["invariants"] = [one for one in reply["invariants"] if one.strip()]
    return found | _decided(change, step) | {"assumed": left, "heard": said}


def _decided(change: Change, step: NextStep) -> dict[str, Any]:
    asked = [{"number": n, **asdict(one)} for n, one in enumerate(step.ask, len(ledger.asked_questions(change)) + 1)]
    return {"decision": step.decision, "stopped": step.stopped, "asked": asked}


def _undiagnosed(change: Change, step: NextStep) -> dict[str, Any]:
    """No agent is asked, and the request stands for the whole contract."""
    request = change.opening["request"]
    contract = {"problem": request, "target": request, "invariants": [], "hypothesis": request}
    found: dict[str, Any] = {
        "evidence": "",
        "owner": "spec" if step.ask else "skill",
        "confidence": 0,
        "advice": "",
        "decisions": [],
    }
    return found | {"contract": contract, **_decided(change, step), "assumed": [], "heard": []}


def _form(asker: AgentCaller) -> list[Question]:
    message, fields = asker.pool.session.library.message, ("problem", "target", "invariants")
    return [Question(f"form-{one}", one, message(f"form_{one}"), (), True, True, 1, "") for one in fields]


def _variant(change: Change, asker: AgentCaller) -> Variant:
    if NO_CHANGE in change.without:
        return Variant(notes=[asker.pool.session.library.message("must_draft")])
    if CLASSIFIER not in change.without:
        return Variant()
    schema = asker.agent("diagnose")[0].output or {}
    owner = {"type": "string", "enum": ["skill", "spec", "nobody"]}
    return Variant({CLASSIFIES: False}, {**schema, "properties": {**schema["properties"], "owner": owner}})


def _is_borne_out(one: Question, evidence: Evidence) -> bool:
    quote, text = (" ".join((words or "").split()) for words in (one.quote, evidence.text(one.source)))
    return bool(quote and one.answer.strip()) and quote in text
