"""Describes where a change stands, for the terminal, the page and REPORT.md."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from onetask.errors import BadInput
from onetask.lab.evals.bundles import EVALS, open_lines
from onetask.lab.evolve.ledger import (
    CLARIFY,
    CONTRACT,
    DRAFTED,
    INSUFFICIENT,
    PROMOTE,
    REJECT,
    REPAIR,
    RETAIN,
    UNFINISHED,
    Change,
)
from onetask.lab.evolve.versions import REPORT, draft_of, version_of
from onetask.project.files import Line, storable, write_atomic
from onetask.project.source import dump_yaml
from onetask.store.comments import as_text, fenced
from onetask.words import count, dollars, some

_STAGES = {
    DRAFTED: "a drafted skill waits for review",
    UNFINISHED: "it was stopped on its way, and can go on",
    CLARIFY: f"{CLARIFY}: it needs to know more from you",
    CONTRACT: "its contract waits to be confirmed",
    REPAIR: f"{REPAIR}: the fault lies elsewhere, so nothing is edited",
    RETAIN: f"{RETAIN}: it is best left as it is",
    PROMOTE: f"{PROMOTE}: a candidate passed its trial, and waits for your word",
    REJECT: f"{REJECT}: the incumbent stays",
    INSUFFICIENT: f"{INSUFFICIENT}: the incumbent stays, unless more cases show a gain",
}
_OWNERS = {"skill": "the prompt or skill itself", "nobody": "nobody's", "noise": "chance", "routing": "routing"}
_STOPS = {
    "settled": "every critical field is settled",
    "confident": "the diagnosis is sure enough",
    "little_to_gain": "no question would gain enough",
    "turn_limit": "the limit on turns is reached (--turns raises it)",
}
_REASONS = {
    "gain": "its gain is above delta even at the lower bound",
    "no_gain": "its gain is not above delta even at the upper bound",
    "regressions": "it has more critical regressions than rho allows",
    "invariant": "it breaks an invariant",
    "too_few_cases": "there are too few cases to tell",
    "unscored": "runs without a score could hide a loss",
    "holds_delta": "its interval holds delta",
}
_MOST_BREACHES = 3


def deciding_trial(change: Change) -> Line:
    """Returns the last trial, or that of a draft as it now stands if an edit to it has been undone."""
    return _trial_of_draft(change) or change.last("tried")


def _trial_of_draft(change: Change) -> Line:
    with suppress(BadInput):
        return change.trials.get(version_of(draft_of(change)), {}) if change.is_draft and change.trials else {}
    return {}


def lacks_evidence(change: Change) -> bool:
    """True for a draft that has been tried, and has not passed as it now stands."""
    return change.is_draft and bool(change.trials) and _trial_of_draft(change).get("outcome") != PROMOTE


def describe_stage(change: Change) -> str:
    if change.is_draft and change.trials and not change.is_closed:
        own = _trial_of_draft(change)
        return _STAGES[own["outcome"]] if own else "it has been edited since its trial"
    if change.stage == CLARIFY and change.has_new_answers():
        return "it has your answers, and can go on"
    return _STAGES.get(change.stage, change.stage)


def next_commands(change: Change) -> list[str]:
    """Returns the commands, without the word `agents`, any one of which moves the change on."""
    name, stage = change.name, change.stage
    go_on = f"evolve try {name}" if change.is_draft else f"improve {name}"
    promote = f"evolve promote {name}" if change.is_draft else f"{go_on} --promote"
    discard = f"evolve discard {name}" if change.is_draft else f"{go_on} --discard"
    if change.is_closed:
        return []
    if change.is_draft:
        promote += " --anyway" * lacks_evidence(change)
        is_tried = _trial_of_draft(change).get("outcome") in (PROMOTE, REJECT)
        return [promote, *([] if is_tried else [go_on + " --confirm" * (stage == CONTRACT)]), discard]
    remark = f'comment {change.address} -m "what it should know"'
    if stage in (CLARIFY, CONTRACT, REPAIR, RETAIN) and change.has_new_answers():
        return [go_on]
    if asked := change.unanswered():
        return [f'comment {change.address_of(one["number"])} -m "your answer"' for one in asked]
    by_stage = {
        CONTRACT: [f"{go_on} --confirm", remark, discard],
        PROMOTE: [promote, discard],
        CLARIFY: [remark, discard],
        UNFINISHED: [go_on, discard],
        INSUFFICIENT: [go_on, discard],
    }
    return by_stage.get(stage, [])


def describe_diagnosis(change: Change) -> Iterator[str]:
    if not (last := change.last("diagnosed")):
        return
    owner = _OWNERS.get(last["owner"], f"the {last['owner']}")
    yield f"Decision: {last['decision']}. The fault: {owner}, with a confidence of {last['confidence']:g}."
    yield f"Evidence: {last['evidence']}"
    if last["advice"].strip():
        yield f"Advice: {last['advice']}"
    given = change.answers
    yield from (f"Asked: {one['question']} Answer: {one['answer']}" for one in given.values())
    for one in (one for one in last["decisions"] if one["id"] not in given):
        if one["source"]:
            yield f"Looked up: {one['question']} {one['answer']} ({one['source']})"
        elif last["stopped"] and one["id"] in last["assumed"]:
            yield f"Not asked: {one['question']} Its guess: {one['answer'] or 'none'}"
    yield from (f"You have since said: {one.text}" for one in change.unread(change.all_comments()))
    if last["stopped"]:
        yield f"No more is asked, since {_STOPS[last['stopped']]}."


def describe_question(one: Line) -> str:
    return f"{one['question']}{f' (Its guess: {guess})' if (guess := one['answer']) else ''}"


def describe_trial(change: Change) -> Iterator[str]:
    if not (last := deciding_trial(change)):
        return
    terms = change.last("confirmed")["contract"]
    summaries = {one["candidate"]: one["summary"] for one in change.all("proposed")}
    if not last["candidates"]:
        yield f"The editor found no edit to make: {summaries.get(None)}"
    for one in last["candidates"]:
        yield f"{one['name']}: {summaries[one['candidate']]}"
        yield from (f"  {row}" for row in _describe_candidate(one, last, terms))
    if locked := last["locked"]:
        yield f"The locked slice, which had no say: {_describe_gain(locked)} on {count(len(locked['scores']), 'case')}."
        if locked["gain"] < -terms["delta"]:
            yield "Take care: it does worse there, by more than delta."
    elif last["outcome"] == PROMOTE:
        yield "No case was locked, so nothing confirms that gain."
    if last["outcome"] == PROMOTE:
        rare = 1 - terms["alpha"] ** (1 / len(last["cases"]))
        yield f"With {len(last['cases'])} cases, a new fault that strikes under {rare:.0%} of them could go unseen."
    if last["rollouts"]:
        yield f"Alpha, {terms['alpha']:g}, is shared among {count(last['looks'], 'candidate')} tried on these cases."
    if last["outcome"] == INSUFFICIENT:
        yield _describe_what_would_settle(change, last)
    if "tiny" in (*last["models"], last["judge"]["model"]):
        yield "tiny writes nonsense, and so these scores mean nothing."


def _describe_candidate(one: Line, tried: Line, terms: Mapping[str, Any]) -> Iterator[str]:
    yield f"{one['outcome']}, since {_REASONS[one['why']]}."
    if one["gain"] is not None:
        yield f"Gain: {_describe_gain(one)}, where delta is {terms['delta']:g}."
        slices = ((kind, part) for kind, part in one["slices"].items() if part)
        yield "; ".join(f"{kind} ({len(part['scores'])}): {_describe_gain(part)}" for kind, part in slices) + "."
        yield f"Critical regressions: {one['regressions']} of {one['at_risk']} at risk, where rho is {terms['rho']:g}."
        arms = tried["incumbent"], one
        before, after = (f"{arm['tokens_per_run']:,.0f} tokens, {dollars(arm['usd_per_run'])}" for arm in arms)
        yield f"A run takes {after}; the incumbent's, {before}."
    if one["unscored"]:
        yield f"Left out with their pairs, having no score: {some(one['unscored'])}."
    yield from (f"Broken: {text}" for text in one["broken"][:_MOST_BREACHES])
    if more := len(one["broken"][_MOST_BREACHES:]):
        yield f"The ledger has {more} more."


def _describe_gain(part: Mapping[str, Any]) -> str:
    return f"{part['gain']:+.3f}" + (" [{:+.3f}, {:+.3f}]".format(*part["interval"]) if part["interval"] else "")


def where_cases_come_from(change: Change) -> str:
    if cases := change.settings.get("cases"):
        return f"Cases are added to {cases}."
    return "Each run of the workflow on a new brief gives more cases."


def _describe_what_would_settle(change: Change, tried: Line) -> str:
    more = tried["more_cases"]
    if tried["why"] == "unscored":
        return "Go on to have those runs made or scored again, or add cases."
    if more is None:
        return "No number of cases that you could run would settle it."
    size = f"{'at least' if tried['why'] == 'too_few_cases' else 'about'} {count(more, 'more case')}"
    best = next(one for one in tried["candidates"] if one["candidate"] == tried["candidate"])
    is_behind = best["gain"] is not None and best["gain"] <= change.last("confirmed")["contract"]["delta"]
    lead = f"It would take {size} to settle it{', most likely as REJECT' * is_behind}."
    return f"{lead} {where_cases_come_from(change)} Add them all before you go on."


def describe_spending(change: Change) -> str:
    calls = open_lines(change.spent_file, change.ledger.project.name_of(change.spent_file)).read()
    lines = [change.opening, *(calls or [change.last("diagnosed", "tried")])]  # a clone may have only the ledger
    costs = [one["usd"] for one in lines if "usd" in one]
    tokens = count(sum(one.get("tokens", 0) for one in lines), "token")
    return f"Spent on it: {tokens}, {dollars(None if None in costs else sum(costs))}."


def write_report(change: Change) -> None:
    """Writes the change's REPORT.md for a person to read. Nothing is ever read back from it."""
    confirmed, commands = change.last("confirmed"), [f"agents {one}" for one in next_commands(change)]
    sections = {
        "The request": [as_text(change.opening.get("request", ""))],
        "Diagnosis": [_bullets(describe_diagnosis(change))],
        "Questions": [_bullets(f"q{one['number']}. {describe_question(one)}" for one in change.unanswered())],
        "The contract": [fenced(dump_yaml(confirmed["contract"]), "yaml")] if confirmed else [],
        "Candidates": [fenced(one["diff"], "diff") for one in change.candidates],
        "The trial": [_bullets(describe_trial(change)), *_score_table(change, deciding_trial(change))],
        "Next": [fenced("\n".join(commands), "sh")] if commands else [],
    }
    summary = f"{change.place}: {describe_stage(change)}. {describe_spending(change)}"
    parts = [f"# {as_text(change.name)}", as_text(summary)]
    for title, texts in sections.items():
        parts += [f"## {title}", *filter(None, texts)] if any(texts) else []
    write_atomic(change.folder / REPORT, storable("\n\n".join(parts)) + "\n", synced=False)


def _bullets(rows: Iterable[str]) -> str:
    return "\n".join(f"{'  ' * row.startswith(' ')}- {as_text(row)}" for row in rows)


def _score_table(change: Change, tried: Line) -> Iterator[str]:
    if not tried.get("rollouts"):
        return
    rows = ["| Version | Slice | Case | The incumbent's runs | Its own |", "|---|---|---|---|---|"]
    for one in tried["candidates"]:
        parts = {**one["slices"], "locked": tried["locked"] if one["candidate"] == tried["candidate"] else None}
        for kind, case, both in ((k, *each) for k, part in parts.items() if part for each in part["scores"].items()):
            cells = [one["name"], kind, as_text(case), *(", ".join(f"{score:.2f}" for score in side) for side in both)]
            rows.append(f"| {' | '.join(cells)} |")
    yield "\n".join(rows)
    yield f"Every run is kept under `{EVALS}/evolve/{change.name}/`."
