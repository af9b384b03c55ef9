"""One round of diagnosis: whose fault it is, what is still open, and what to ask."""

import graphlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from onetask.errors import BadInput
from onetask.lab.evals.bundles import Bundle, Data
from onetask.lab.evals.evaluation import Evaluation
from onetask.lab.evals.runs import Run, read_conversations
from onetask.lab.evals.scoring import Score
from onetask.lab.evals.suite import ALONE, TRIGGER, Case
from onetask.lab.evolve.agents import AgentCaller, Evidence, Variant, redact
from onetask.lab.evolve.contract import Slices
from onetask.lab.evolve.history import Incident
from onetask.lab.evolve.ledger import CLARIFY, REPAIR, RETAIN, REVISE, Change, Guard
from onetask.lab.evolve.trial import Bench
from onetask.project.source import dump_yaml

DECISIONS = {
    "skill": REVISE,
    **dict.fromkeys(("routing", "tool", "data", "model", "evaluator"), REPAIR),
    "spec": CLARIFY,
    **dict.fromkeys(("noise", "nobody"), RETAIN),
}
ENOUGH_CONFIDENCE, LEAST_CONFIDENCE, LEAST_GAIN = 0.9, 0.5, 0.1
MOST_AT_ONCE, DEFAULT_TURNS = 3, 3
_HIDDEN_FOLDERS = tuple(f"prompts/{name}/" for name in ("evolve", "study", "score", "rubrics", "views", "runtime"))
CLASSIFIES = "classifies"  # the input of the diagnosis's prompt that a study switches off


@dataclass(frozen=True)
class Question:
    """Something that must be decided, as the diagnosis names it. These fields are stored in the ledger."""

    id: str
    field: str
    question: str
    after: Sequence[str]
    critical: bool
    could_alter: bool  # true if its answer could change the decision
    gain: float
    answer: str  # if it has a source, the project's; else a guess, which is offered with the question
    source: str = ""
    quote: str = ""


@dataclass(frozen=True)
class NextStep:
    """What follows a round of diagnosis: its decision, and any questions to ask first."""

    decision: str
    stopped: str | None  # the reason why no more is asked
    ask: Sequence[Question] = ()


def _tree_problems(tree: Sequence[Question], answered: Collection[str]) -> list[str]:
    ids = [one.id for one in tree]
    found = [f"The id '{one}' is used twice." for one in dict.fromkeys(ids) if ids.count(one) > 1]
    unknown = ((one, other) for one in tree for other in one.after if other not in (*ids, *answered))
    found += [f"'{one.id}' comes after '{other}', which is not listed." for one, other in unknown]
    if cycle := find_cycle({one.id: one.after for one in tree}):
        found.append(f"These wait for each other: {', '.join(cycle)}.")
    return found


def find_cycle(after: Mapping[str, Sequence[str]]) -> list[str]:
    try:
        graphlib.TopologicalSorter(after).prepare()
    except graphlib.CycleError as error:
        return list(error.args[1])
    return []


def unsettled(tree: Sequence[Question], answered: Collection[str]) -> list[Question]:
    return [one for one in tree if not one.source and one.id not in answered]


def next_step(
    owner: str, confidence: float, tree: Sequence[Question], answered: Collection[str], turns_left: int
) -> NextStep:
    """Decides whether to ask more or to stop, from the tree of questions and the diagnosis's confidence."""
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


def gather_evidence(
    bench: Bench, slices: Slices, triggers: Evaluation, history: Mapping[str, Sequence[Incident]]
) -> Evidence:
    """Returns all that the diagnosis and the editor may know: the prompts, and the triggering cases alone."""
    runs, cases = [run for run in triggers.runs if run.is_finished], triggers.suite.cases
    shown = {f"cases/{case.name}.yaml": dump_yaml(_case_summary(triggers, case, history)) for case in cases}
    for run in sorted(runs, key=lambda run: (run.repeat, run.label)):
        shown |= {f"{_run_folder(run)}/{path}": one.shown_text for path, one in run.work.delivered.items()}
    more = _readable_prompts(bench, slices)
    for case in cases:
        more |= {f"cases/{case.name}/given/{one.path}": one.shown_text for one in case.task.references}
    more |= {f"{_run_folder(run)}.transcript.txt": "\n\n".join(_transcript(run)) for run in runs}
    if bench.base.workflow != ALONE and (workflow := f"prompts/workflows/{bench.base.workflow}.yaml") in more:
        shown[workflow] = more[workflow]
    root = bench.pool.session.project.root
    shown, more = ({path: redact(text, root) for path, text in texts.items()} for texts in (shown, more))
    own = {bench.target.home + path: one.text for path, one in bench.parent.items() if one.text}
    return Evidence(own | shown, more)


def require_cases_outside_skill(bench: Bench, slices: Slices) -> None:
    """Refuses cases that lie in the skill, which its editor is shown whole and its runs can read."""
    target, held_out = bench.target, _held_out_files(slices)
    is_within = target.is_skill and bench.suite.source.name.startswith(target.place)
    if is_within or (target.is_skill and any(one.digest in held_out for one in bench.parent.values())):
        raise BadInput(f"The cases lie in {target.place}, where its editor would read them. Move them out, to suites/.")


def _held_out_files(slices: Slices) -> set[str]:
    """Returns the digests of the files that only cases other than the triggering ones have."""

    def files_of(cases: Iterable[Case]) -> set[str]:
        return {one.digest for case in cases for one in case.task.given.values() if one.raw.strip()}

    return files_of(slices.cases) - files_of(slices.of_kind(TRIGGER))


def _readable_prompts(bench: Bench, slices: Slices) -> dict[str, str]:
    """Returns the agents, skills, workflows and schemas. Other data, and `project_files`, may hold cases or answers."""
    library, commands = bench.pool.session.library, (one for case in slices.cases for one in case.criteria.commands)
    hidden = _held_out_files(slices) | {file.digest for command in commands for file in command.files.values()}
    barred = (*_HIDDEN_FOLDERS, *bench.base.project_files, bench.suite.source.name)
    built_in = Bundle.read(library.built_in, "prompts")
    files = Bundle.of(one for one in built_in.values() if not one.path.startswith("prompts/skills/")) | bench.base.files
    return {
        path: one.text
        for path, one in files.items()
        if path.endswith(".md") or path.startswith(("prompts/workflows/", "prompts/schemas/"))
        if one.text and one.digest not in hidden and not path.startswith(barred)
    }


def _run_folder(run: Run) -> str:
    return f"cases/{run.case.name}/run-{run.repeat}"


def _case_summary(triggers: Evaluation, case: Case, history: Mapping[str, Sequence[Incident]]) -> Data:
    summary = {
        "brief": case.task.brief,
        "task": case.task.instructions,
        "workflow": triggers.suite.arms[0].workflow,
        "step": case.only,
        "in_past_runs": [{one.kind: one.text} for one in history.get(case.name, ())],
        "runs": [_run_summary(run, triggers.score_of(run)) for run in triggers.runs if run.case is case],
    }
    return {key: value for key, value in summary.items() if value}


def _run_summary(run: Run, score: Score | None) -> Data:
    ended = f"{run.trace.ended}. {run.trace.detail}"
    if score is None:
        return {"ended": ended}
    judged = score.criteria.requirements if score.passes else ()
    details = {
        "why": score.why,
        "ended": ended.strip(". "),
        "assertions": [{"name": one.name, "score": one.value, "problems": one.problems} for one in score.assertions],
        "requirements": [{"asks": one.description, "passes": score.marks(one)} for one in judged],
        "tool_uses": run.trace.process.get("tool_uses"),
        "tool_errors": run.trace.process.get("tool_errors"),
    }
    return {"files": f"{_run_folder(run)}/", "score": score.value, **{key: one for key, one in details.items() if one}}


def _transcript(run: Run) -> Iterator[str]:
    for conversation in read_conversations(run.journals):
        yield f"# {conversation.title()}"
        yield from (f"## {role}\n{text}" for role, text in conversation.turns)


def request_and_answers(change: Change) -> dict[str, object]:
    """Returns all that the person has said, for a request to a model."""
    given = [{key: line[key] for key in ("id", "question", "answer")} for line in change.answers.values()]
    remarks = [one.text for one in change.comments_on(None)]
    return {"request": change.opening["request"], "answers": given, "remarks": remarks}


async def diagnose(change: Change, caller: AgentCaller, evidence: Evidence) -> Data:
    """Makes one round of diagnosis, and returns the fields of its line in the ledger."""
    if change.lacks(Guard.ELICITATION):
        return _without_an_agent(change, NextStep(REVISE, "settled"))
    if change.lacks(Guard.ADAPTIVE_QUESTIONS) and not change.all("diagnosed"):
        message, fields = caller.pool.session.library.message, ("problem", "target", "invariants")
        form = [Question(f"form-{one}", one, message(f"form_{one}"), (), True, True, 1, "") for one in fields]
        return _without_an_agent(change, NextStep(CLARIFY, None, form))
    heard = [comment.key for comment in change.all_comments()]
    change.record_answers()
    settled, must_edit = change.answers, change.lacks(Guard.NO_CHANGE)
    last = {} if change.lacks(Guard.LEDGER) else change.last("diagnosed")

    def validate(reply: Any) -> Iterator[str]:
        tree = [Question(**one) for one in reply["decisions"]]
        yield from _tree_problems(tree, settled)
        for one in tree:
            if one.source and one.id not in settled and not _has_true_quote(one, evidence):
                yield f"The `quote` of '{one.id}' is not in {one.source}. Copy it exactly, or leave `source` empty."
        if reply["owner"] == "skill" or must_edit:
            yield from (f"`{key}` is empty." for key in ("problem", "target", "hypothesis") if not reply[key].strip())

    still_open = (one for one in last.get("decisions", ()) if one["id"] not in settled)
    earlier = [{key: one[key] for key in ("id", "question", "after", "source", "quote")} for one in still_open]
    values = request_and_answers(change) | {"place": change.place, "earlier": earlier, "evidence": last.get("evidence")}
    reply = await caller.ask("diagnose", values, validate, evidence, _variant(change, caller))
    tree = [Question(**one) for one in reply["decisions"]]
    turns_taken = sum(bool(line["asked"]) for line in change.all("diagnosed"))
    turns_left = change.settings.get("turns", DEFAULT_TURNS) - turns_taken
    askable = () if change.lacks(Guard.QUESTIONS, Guard.ADAPTIVE_QUESTIONS) else tree
    step = next_step(reply["owner"], reply["confidence"], askable, settled, turns_left)
    if must_edit and not step.ask:
        step = replace(step, decision=REVISE)
    contract = {key: reply[key] for key in ("problem", "target", "invariants", "hypothesis")}
    return {
        **{key: reply[key] for key in ("evidence", "owner", "confidence", "advice", "decisions")},
        "contract": contract | {"invariants": [one for one in reply["invariants"] if one.strip()]},
        **_decision_fields(change, step),
        "assumed": [one.id for one in unsettled(tree, settled) if one not in step.ask],
        "heard": heard,
    }


def _decision_fields(change: Change, step: NextStep) -> Data:
    asked = [{"number": n, **asdict(one)} for n, one in enumerate(step.ask, len(change.questions) + 1)]
    return {"decision": step.decision, "stopped": step.stopped, "asked": asked}


def _without_an_agent(change: Change, step: NextStep) -> Data:
    """Returns a diagnosis in which the request stands for the whole contract."""
    request = change.opening["request"]
    finding: Data = {"evidence": "", "owner": "spec" if step.ask else "skill", "confidence": 0, "advice": ""}
    finding["decisions"] = []
    finding["contract"] = {"problem": request, "target": request, "invariants": [], "hypothesis": request}
    return {**finding, **_decision_fields(change, step), "assumed": [], "heard": []}


def _variant(change: Change, caller: AgentCaller) -> Variant:
    if change.lacks(Guard.NO_CHANGE):
        return Variant(notes=[caller.pool.session.library.message("must_draft")])
    if not change.lacks(Guard.CLASSIFIER):
        return Variant()
    schema = caller.agent("diagnose")[0].output or {}
    owner = {"type": "string", "enum": ["skill", "spec", "nobody"]}
    return Variant({CLASSIFIES: False}, {**schema, "properties": {**schema["properties"], "owner": owner}})


def _has_true_quote(one: Question, evidence: Evidence) -> bool:
    source = (evidence.more | evidence.shown).get(one.source, "")
    quote, text = (" ".join(words.split()) for words in (one.quote, source))
    return bool(quote and one.answer.strip()) and quote in text
