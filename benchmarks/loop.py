"""A tool loop: the model reads one note of 1 kB at each turn, then writes a report, then says that it is done."""

from __future__ import annotations

from dataclasses import dataclass

from benchmarks.lab import AGENTS, ONETASK, PEERS, Site, Trial, require
from support.prose import Prose
from support.standin import StandIn
from support.wire import Asked, Say, use

_REPORT = "Every note has been read.\n"
_WORKFLOW = """\
milestones:
  m1:
    - step: report
      agent: reader
      task: Read each note, and write report.md.
      writes: report.md
"""


@dataclass(frozen=True)
class Loop:
    trial: Trial
    disk: int  # bytes left in the project and the home, but for the inputs and the report


@dataclass(frozen=True)
class _Reader:
    notes: list[str]

    def __call__(self, asked: Asked) -> Say:
        # The turn is read from the history, so a program that trimmed it would never reach the end.
        turn = asked.turn
        if 0 < turn <= len(self.notes):
            result = asked.last_said
            if not all(line in result for line in self.notes[turn - 1].splitlines()):
                raise ValueError(f"Turn {turn} did not bring back its note, but: {result[:200]}")
        if turn < len(self.notes):
            return use("Read", file_path=f"notes/{turn}.txt")
        if turn == len(self.notes):
            return use("Write", file_path="report.md", content=_REPORT)
        return Say("Done.")


def run(site: Site, contender: str, turns: int) -> Loop:
    notes = [_note(number) for number in range(turns)]
    folder = "workspaces/loop/" if contender == ONETASK else ""
    site.lay_out({f"{folder}notes/{number}.txt": note for number, note in enumerate(notes)})
    if contender == ONETASK:
        agent = f"---\ntools: [Read, Write]\nmax_turns: {turns + 10}\n---\nDo as you are asked.\n"
        site.lay_out({"prompts/reader.md": agent, "prompts/workflows/loop.yaml": _WORKFLOW})
    before = site.disk()
    command = [AGENTS, "run", "loop"] if contender == ONETASK else [PEERS[contender], "loop"]
    trial = site.run([str(word) for word in command], StandIn(_Reader(notes)))
    report = site.project / folder / "report.md"
    require(trial.tally.replies == turns + 2, f"{contender} made {trial.tally.replies} calls, not {turns + 2}.")
    require(report.is_file() and report.read_text() == _REPORT, f"{contender} did not write its report.")
    if contender == ONETASK:
        journals = (site.project / ".onetask/journals").rglob("*")
        require(any(path.is_file() for path in journals), "onetask left no journal.")
        require((site.project / "workspaces/loop.record.jsonl").is_file(), "onetask left no record.")
    return Loop(trial, site.disk() - before - len(_REPORT))


def _note(number: int) -> str:
    prose = Prose(f"note {number}")
    return "".join(f"{prose.line(99):.<99}\n" for _ in range(10))
