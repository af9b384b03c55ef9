"""Calls with no tools: one in a process of its own, or a crowd at an endpoint that admits only a few at once."""

from __future__ import annotations

from dataclasses import dataclass

from benchmarks.lab import AGENTS, ONETASK, PEERS, PROGRAMS, Site, Trial, require
from support.standin import StandIn
from support.wire import Asked, Say

_ANSWER = "Light travels in straight lines, so an object in its way leaves a shadow."
_AGENT = {"prompts/answerer.md": "---\ntools: []\n---\nDo as you are asked.\n"}
_WORKFLOW = """\
milestones:
  m1:
    - step: answer
      each: questions/*.md
      agent: answerer
      task: Answer the question.
      reads: ["{{ item.path }}"]
      writes: "answers/{{ item.id }}.md"
"""
_STOPPED_BY_THE_PROVIDER = 4


@dataclass(frozen=True)
class Crowd:
    calls: int = 32
    admitted: int = 4
    delay: float = 1

    @property
    def ideal(self) -> float:
        return -(-self.calls // self.admitted) * self.delay


@dataclass(frozen=True)
class Served:
    trial: Trial
    finished: int

    @property
    def seconds(self) -> float:
        return self.trial.tally.last_reply - self.trial.tally.first_request


def one(site: Site, contender: str) -> Trial:
    site.lay_out(_AGENT)
    if contender == ONETASK:
        trial = site.run([AGENTS, "invoke", "answerer", "Answer the question."], StandIn(_answer))
    else:
        trial = site.run([PEERS[contender], "call"], StandIn(_answer))
    require(trial.tally.replies == 1, f"{contender} made {trial.tally.replies} calls, not one.")
    require(trial.output.strip() == _ANSWER, f"{contender} did not print the reply, but: {trial.output}")
    return trial


def crowd(site: Site, size: Crowd, contender: str) -> Served:
    site.lay_out(_AGENT)
    program = PROGRAMS / "gather.py" if contender == ONETASK else PEERS[contender]
    trial = site.run([program, "crowd", str(size.calls)], StandIn(_answer, size.delay, size.admitted))
    return _served(trial, size, int(trial.output))


def crowd_by_workflow(site: Site, size: Crowd, jobs: int | None) -> Served:
    questions = {f"workspaces/crowd/questions/q{n}.md": f"Question {n}.\n" for n in range(size.calls)}
    site.lay_out({**_AGENT, **questions, "prompts/workflows/crowd.yaml": _WORKFLOW})
    flags = ["--jobs", str(jobs)] if jobs else []
    server = StandIn(_answer, size.delay, size.admitted)
    trial = site.run([AGENTS, "run", "crowd", *flags], server, exits=[0, _STOPPED_BY_THE_PROVIDER])
    answers = site.project.glob("workspaces/crowd/answers/*.md")
    return _served(trial, size, sum(path.read_text().strip() == _ANSWER for path in answers))


def _served(trial: Trial, size: Crowd, finished: int) -> Served:
    """Giving up on a refused call is a result. Losing a reply, or failing for another reason, is not."""
    tally = trial.tally
    require(0 < finished == tally.replies, f"{tally.replies} calls were answered, but {finished} finished.")
    require(finished + tally.refusals >= size.calls, f"Some of the {size.calls} calls were never made.")
    return Served(trial, finished)


def _answer(asked: Asked) -> Say:
    return Say(_ANSWER)
