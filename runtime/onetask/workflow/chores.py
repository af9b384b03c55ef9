"""The jobs that call no model: checking files, sending findings back, and retiring items."""

from __future__ import annotations

from dataclasses import asdict, replace

from onetask.checks import file_problems
from onetask.checks.prose import section
from onetask.errors import Problem
from onetask.events import Finished, Notice
from onetask.project.content import Content, NoSuchField
from onetask.project.paths import inside
from onetask.project.typed_yaml import doubts
from onetask.record import keep_version
from onetask.workflow.commands import run_commands, take_back
from onetask.workflow.rows import Lint, Retire, SendBack, verdict_id
from onetask.workflow.spec import Step
from onetask.workflow.state import State
from onetask.workflow.survey import Survey
from onetask.workflow.survey_step import StepSurvey
from onetask.workflow.unit import Unit


async def lint(state: State, survey: Survey, unit: Unit, job: Lint) -> Finished | None:
    for content in job.contents:
        state.record.save_edit(content)
        for doubt in (one for one in (doubts(content) if unit.schema else ()) if not one.is_likely):
            state.session.warn(replace(doubt.problem, file=state.workspace.file_name(content.path)))
    failures, given = list[Problem](), job
    if any(check.kind == "run" for check in unit.checks):
        failures, job = await run_commands(state, unit, job)
    problems = [problem for content in job.contents for problem in problems_of(state, survey, unit, content)] + failures
    if problems and job.of != given.of and state.record.checked.get(unit.key, ("",))[0] == given.of:
        take_back(state, unit, job := given)  # a report that differs each time would void a waiver or a verdict
    is_new = state.record.checked.get(unit.key) != (job.of, problems)
    if is_new:
        found_with = {"inputs": job.found_with, "files": [c.path for c in job.contents]} if job.found_with else {}
        state.record.add("checked", who=unit.key, of=job.of, problems=list(map(asdict, problems)), **found_with)
    if is_new and not problems:
        _show(state, unit, job)
    if state.rechecked is not None:
        state.rechecked.add(unit.key)
    more = f" (and {len(problems) - 1} more)" if problems[1:] else ""
    return Finished(unit.key, f"fails its checks: {problems[0]}{more}", good=False) if problems and is_new else None


def _show(state: State, unit: Unit, job: Lint) -> None:
    for heading in unit.entry.get("show", ()):
        for content in (one for one in job.contents if one.path in unit.writes):
            if lines := section(content, heading):
                for line in (f"{heading}, from {state.workspace.file_name(content.path)}:", *lines):
                    state.session.sink(Notice(line))


async def lint_if_due(state: State, survey: Survey, unit: Unit) -> Finished | None:
    """Straight after its writer, so that what waits for the step is spared a survey."""
    assert isinstance(unit.entry, Step)
    state.files.refresh()
    job = StepSurvey(state, unit, unit.entry).row().job
    return await lint(state, survey, unit, job) if isinstance(job, Lint) else None


def problems_of(state: State, survey: Survey, unit: Unit, content: Content) -> list[Problem]:
    """By every check but `run`. It changes nothing."""

    def exists(path: str) -> bool:
        is_planned = (writer := survey.writer_of(path)) and path in writer.unit.writes
        return bool(is_planned or ((real := inside(state.files.root, path)) and real.exists()))

    if content.path == unit.notes:
        return []
    if content.path in unit.writes and content.text is not None and not content.text.strip():
        return [Problem(content.path, None, "is empty", "Write it, or delete it to have it written.")]
    if content.path in unit.writes and content.text is None and not content.is_image:
        return [Problem(content.path, None, "is not a text file", "Save it as plain text, in UTF-8.")]
    is_code = content.path not in unit.writes and state.workflow.holds_code(content.path)
    try:
        return file_problems(content, unit.schema, unit.checks, exists, state.files.get, unit.schema is None, is_code)
    except NoSuchField as error:
        return [Problem(content.path, None, str(error), error.hint or "Add it.")]


def send_back(state: State, unit: Unit, job: SendBack) -> Finished:
    feedback = {writer: [asdict(note) for note in notes] for writer, notes in job.feedback.items()}
    state.record.add("sent", who=unit.key, verdict=verdict_id(job.verdict), feedback=feedback)
    return Finished(unit.key, f"sent back to {', '.join(feedback)}", good=False)


def retire(state: State, unit: Unit, job: Retire) -> Finished:
    for key in job.keys:
        _move_to_history(state, state.workspace.gate_name(key))
        _put_away(state, key)
    return Finished(unit.key, f"retired {', '.join(job.keys)}, no longer in the list")


def _put_away(state: State, key: str) -> None:
    """Move to history the files of an item that has left its list. A person's stay, but no pattern matches them."""
    moved, kept = [], []
    for path in dict.fromkeys([*state.record.files_of(key), *state.record.made_by_checks[key]]):
        content = state.files.latest(path)
        if content is None or any(path in turn.files for other, turn in state.record.wrote.items() if other != key):
            continue
        if state.record.is_own(path, content.digest):
            _move_to_history(state, state.workspace.file_name(path))
            moved.append(path)
        else:
            state.session.sink(Notice(f"{path} is no longer part of the work. It is a person's, so it is left alone"))
            kept.append(path)
    state.record.add("retired", who=key, files=moved, kept=kept)


def _move_to_history(state: State, name: str) -> None:
    if (file := state.workspace.project.root / name).is_file():
        keep_version(state.workspace.project, name, file.read_bytes())
        file.unlink()
