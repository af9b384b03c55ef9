"""All that the diagnosis and the editor may know: the prompts, and the triggering cases. No other case is here."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from onetask.evals.evaluation import Evaluation
from onetask.evals.process import journals_of, talks
from onetask.evals.runs import Run
from onetask.evolve.bench import Bench
from onetask.evolve.pressure import Incident
from onetask.evolve.redacting import redact
from onetask.project.source import dump_file

_HIDDEN = ("prompts/evolve/", "prompts/score/", "prompts/rubrics/", "prompts/views/", "prompts/runtime/")


@dataclass(frozen=True)
class Evidence:
    shown: dict[str, str]  # the most telling first
    more: dict[str, str]

    @classmethod
    def of(cls, bench: Bench, triggers: Evaluation, history: Mapping[str, Sequence[Incident]]) -> Evidence:
        library, target, runs = bench.pool.session.library, bench.target, triggers.runs
        own = {target.home + path: one.text for path, one in bench.parent.items() if one.text}
        cases = {
            f"cases/{one.name}.yaml": dump_file(_case(triggers, one.name, history)) for one in triggers.suite.cases
        }
        worst_first = sorted(runs, key=lambda run: (run.repeat, run.label))
        work = {
            f"{_folder(run)}/{path}": one.shown_text for run in worst_first for path, one in run.work.delivered.items()
        }
        more = {f"prompts/{name}": library.source(name).text for name in library.files() if _is_open(name)}
        more |= {path: one.text for path, one in bench.base.files.items() if one.text and _is_a_prompt(path, bench)}
        for case in triggers.suite.cases:
            more |= {f"cases/{case.name}/given/{one.path}": one.shown_text for one in case.order.references}
        more |= {f"{_folder(run)}.transcript.txt": "\n\n".join(_transcript(run)) for run in runs}
        root = library.project.root
        shown, more = ({path: redact(text, root) for path, text in one.items()} for one in (cases | work, more))
        return cls({**own, **shown}, more)

    def text(self, path: str) -> str | None:
        return self.shown.get(path, self.more.get(path))


def _is_open(name: str) -> bool:
    return name.endswith((".md", ".yaml", ".yml", ".json")) and not f"prompts/{name}".startswith(
        (*_HIDDEN, "prompts/skills/")
    )


def _is_a_prompt(path: str, bench: Bench) -> bool:
    """A suite's `project_files` may hold the answers to any case."""
    is_written = path.endswith(".md") or path.startswith(("prompts/workflows/", "prompts/schemas/"))
    return is_written and not path.startswith(_HIDDEN) and path not in bench.base.project_files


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
    assert score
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
    for talk in talks(journals_of(run.folder)):
        yield f"# {talk.who}"
        yield from (f"## {role}\n{text}" for role, text in talk.turns)
