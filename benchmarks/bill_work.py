"""The changes whose bill is measured, each as a person would make it with either version."""

from __future__ import annotations

import json
import random
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks import course, example
from benchmarks.bill_outcome import Outcome
from benchmarks.example_model import (
    FOLLOWING,
    READING_IN_A_HANDOUT,
    READING_IN_A_LESSON,
    ExampleModel,
    Revision,
    Story,
)
from benchmarks.lab import AGENTS, Site, require
from support import stored
from support.standin import Pace, StandIn
from support.wire import Json

LESSON, HANDOUT = "units/u1/u1-m2/lesson.md", "units/u1/u1-m2/materials.md"
PAGES, PAGE = 300, 2500  # The second is in characters.
_DONE_OR_WAITING = (0, 3)
_READING = """\
# The poll that asked two million people, and got it wrong

*A reading for the lesson on bigger samples (unit 1, lesson 2).*

In 1936 a magazine called the Literary Digest wanted to know who would be elected president of the United States. It
mailed ten million ballots, and more than two million came back. They said that Alf Landon would win easily.

Franklin Roosevelt won instead, with about 61% of the vote.

What went wrong? The magazine took its names from telephone books and lists of car owners. In 1936 many families could
afford neither. And only people who cared enough to mail the ballot back were counted.

George Gallup asked about fifty thousand people, chosen to be like the whole country. He said that Roosevelt would win.
"""


def can_revise(checkout: Path) -> bool:
    return (checkout / "runtime/onetask/engine/revise.py").exists()


@dataclass
class Person:
    """Types commands at a site. Each command finds the prompt cache empty."""

    site: Site
    pace: Pace
    workspace: str = "example"

    def __post_init__(self) -> None:
        self.outcome, self._model = Outcome(), ExampleModel(Story())

    @property
    def folder(self) -> Path:
        return self.site.project / "workspaces" / self.workspace

    @property
    def can_revise(self) -> bool:
        assert self.site.checkout
        return can_revise(self.site.checkout)

    def type(self, *arguments: str) -> str:
        trial = self.site.run([AGENTS, *arguments], StandIn(self._model, pace=self.pace), _DONE_OR_WAITING)
        self.outcome.calls += trial.tally.calls
        self.outcome.commands.append(arguments[0])
        return trial.output

    def run(self, *flags: str) -> str:
        return self.type("run", "course", "--workspace", self.workspace, "--budget", "100000", *flags)

    def comment(self, path: str, note: str) -> None:
        self.type("comment", f"workspaces/{self.workspace}/{path}", "-m", note)

    def edit(self, path: str, old: str, new: str) -> None:
        text = (self.folder / path).read_text(encoding="utf-8")
        require(old in text, f"{path} no longer says '{old}'.")
        (self.folder / path).write_text(text.replace(old, new), encoding="utf-8")

    @contextmanager
    def measured(self, story: Story | None) -> Iterator[Outcome]:
        """Measure what is typed in this block, which must bring the course to its sign-off."""
        self.outcome, self._model = Outcome(), ExampleModel(story)
        outcome, before, spent = self.outcome, self._files(), self._spent()
        yield outcome
        outcome.changed = [path for path, raw in self._files().items() if before.get(path) != raw]
        self.outcome = Outcome()
        said = self.run()
        require("awaits sign-off" in said and not self.outcome.calls, f"The course was not finished:\n{said}")
        recorded = self._spent() - spent
        require(abs(recorded - outcome.usd) < 1e-4, f"The record has ${recorded:.4f}, and not ${outcome.usd:.4f}.")

    def _files(self) -> dict[str, bytes]:
        files = (path for path in sorted(self.folder.rglob("*")) if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in files}

    def _spent(self) -> float:
        record = self.folder.with_suffix(".record.jsonl")
        lines = map(json.loads, record.read_text(encoding="utf-8").splitlines() if record.exists() else ())
        return float(sum(line["usage"]["usd"] for line in lines if line["kind"] == "spent"))


def word_in_the_brief(person: Person) -> Outcome:
    return _edit_the_example(person, "brief.md", "several rush to an answer", "several hurry to an answer")


def word_in_the_glossary(person: Person) -> Outcome:
    return _edit_the_example(person, "glossary.yaml", "The whole group of people", "The entire group of people")


def number_in_a_quiz(person: Person) -> Outcome:
    return _edit_the_example(person, "units/u1/quiz.yaml", "2,400", "2,600")


def _edit_the_example(person: Person, path: str, old: str, new: str) -> Outcome:
    stored.copy_example(person.site.project)
    person.edit(path, old, new)
    with person.measured(Story()) as outcome:
        person.run()
    return outcome


def line_in_a_handout(person: Person, units: int) -> Outcome:
    person.workspace, path = "course", "units/u1/u1-m1/materials.md"
    course.build(person.site, units)
    line = (person.folder / path).read_text(encoding="utf-8").splitlines()[0]
    person.edit(path, line, f"{line} Circle your answer.")
    with person.measured(Story()) as outcome:
        person.run()
    return outcome


def reading(person: Person) -> Outcome:
    request = "Use this reading in lesson 2 of unit 1."
    story = Story(
        affected=("materials/u1-m2", "between-modules/u1-m2", "unit-closure-m4/u1"),
        revisions={LESSON: Revision(READING_IN_A_LESSON), HANDOUT: Revision(READING_IN_A_HANDOUT)},
        place={"starts": [LESSON], "reaches": [HANDOUT, "syllabus.md"]},
    )
    stored.copy_example(person.site.project)
    (source := person.site.root / "reading.md").write_text(_READING, encoding="utf-8")
    with person.measured(story) as outcome:
        if person.can_revise:
            person.type("revise", "example", request, "--source", str(source), "--yes")
        else:
            person.comment(LESSON, request)
            person.run("--source", str(source))
    return outcome


def longer_lessons(person: Person) -> Outcome:
    request = "Lessons are 55 minutes, not 50."
    brief_edits = [{"find": "minutes: 300", "replace": "minutes: 330"}, {"find": "50-minute", "replace": "55-minute"}]
    reaches = ["outline.yaml", "units/*/plan.md", "units/*/*/lesson.md", "syllabus.md"]
    paths = [one.relative_to(example.FOLDER).as_posix() for pattern in reaches for one in example.FOLDER.glob(pattern)]
    story = Story(
        affected=("between-modules", "unit-closure-m4", "syllabus"),
        revisions=dict.fromkeys(paths, Revision(FOLLOWING, _five_more_minutes)),
        place={"brief_edits": brief_edits, "reaches": reaches},
    )
    stored.copy_example(person.site.project)
    person.type("approve", "example/final-sign-off")
    with person.measured(story) as outcome:
        if person.can_revise:
            person.type("revise", "example", request, "--yes")
            person.type("revise", "example", "--accept", "all")
        else:
            for edit in brief_edits:
                person.edit("brief.md", edit["find"], edit["replace"])
            _comment_at_each_pause(person, paths, request)
    require(set(outcome.changed) == {"brief.md", *paths}, f"These files were changed: {outcome.changed}")
    return outcome


def _comment_at_each_pause(person: Person, paths: list[str], request: str) -> None:
    """Comment on those of these files that a run says it may not rewrite, and run again, until it names no more."""
    left = set(paths)
    while named := left & set(re.findall(r"agents comment workspaces/example/(\S+)", person.run())):
        for path in sorted(named):
            person.comment(path, request)
        left -= named


def _five_more_minutes(data: Json) -> list[Json]:
    if "units" in data:
        units = [{"at": ["units", one["id"], "minutes"], "set": 165} for one in data["units"]]
        return [{"at": ["minutes"], "set": 330}, *units]
    if "modules" in data:
        return [{"at": ["modules", one["id"], "minutes"], "set": 55} for one in data["modules"]]
    if "activities" in data:
        longest = max(data["activities"], key=lambda one: one["minutes"])
        return [{"at": ["activities", longest["name"], "minutes"], "set": longest["minutes"] + 5}]
    return [{"at": ["body"], "find": "50-minute", "replace": "55-minute"}]


def whole_example(person: Person, pages: int = 0) -> Outcome:
    """Make the example from its brief and sources, and one more source of that many pages."""
    shutil.copytree(example.FOLDER / "sources", person.folder / "sources")
    shutil.copy(example.FOLDER / "brief.md", person.folder)
    if pages:
        (person.folder / "sources/textbook.txt").write_text(_textbook(pages), encoding="utf-8")
    with person.measured(None) as outcome:
        person.run()
    return outcome


def _textbook(pages: int) -> str:
    """Return pages of the example's own words in a random order, so that each search finds other passages."""
    lessons = (path.read_text(encoding="utf-8") for path in sorted(example.FOLDER.glob("units/*/*/lesson.md")))
    words, chance = re.findall("[a-z]+", " ".join(lessons).lower()), random.Random(0)
    lines = (" ".join(chance.choices(words, k=50))[:99] for _ in range(pages * PAGE // 100))
    return "".join(
        f"[page {number}]\n" + "".join(f"{next(lines)}\n" for _ in range(PAGE // 100)) for number in range(1, pages + 1)
    )
