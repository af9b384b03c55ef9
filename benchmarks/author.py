"""A scripted model for the course workflow: sound files of a realistic size, and verdicts that pass."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from benchmarks.prose import Prose
from benchmarks.wire import Json, Reply, last_said

MODULES = 3
_MODULE_MINUTES = 45
_UNIT_MINUTES = MODULES * _MODULE_MINUTES
_TERMS_PER_UNIT, _MOST_TERMS = 5, 200  # the glossary's schema allows no more
_PARTS = range(1, MODULES + 1)  # a unit has an objective for each module


@dataclass(frozen=True)
class Author:
    units: int

    def __call__(self, request: Json) -> Reply:
        said = last_said(request)
        if asked := re.search(r"Your reply is saved as (\S+)\.\s", said):
            return Reply.saying(json.dumps(self._file(PurePosixPath(asked[1]))))
        criteria = request["output_config"]["format"]["schema"]["properties"]["scores"]["properties"]
        summary = Prose(said[-2000:]).line(900)
        verdict = {"summary": summary, "findings": [], "scores": dict.fromkeys(criteria, 9), "needs_human": False}
        return Reply.saying(json.dumps(verdict))

    def brief(self) -> str:
        header = f"---\nunits: {self.units}\nminutes: {self.units * _UNIT_MINUTES}\n---\n"
        return f"{header}# Light and shadow\n\n{Prose('brief').markdown(1500)}\n"

    def _file(self, path: PurePosixPath) -> Json:
        prose, folder = Prose(str(path)), path.parent.name
        writers: dict[str, Callable[[], Json]] = {
            "outline.yaml": lambda: self._outline(prose),
            "plan.md": lambda: _plan(prose, folder, self._big_idea(int(folder[1:]))),
            "glossary.yaml": lambda: self._glossary(prose),
            "task.md": lambda: _task(prose, folder),
            "quiz.yaml": lambda: _quiz(prose, folder),
            "lesson.md": lambda: _lesson(prose, folder),
            "materials.md": lambda: {"body": prose.sections(3000, "Read", "Try it")},
            "syllabus.md": lambda: _syllabus(prose, self.units),
        }
        return writers[path.name]()

    def _big_idea(self, unit: int) -> str:
        return f"b{(unit - 1) % 4 + 1}"

    def _outline(self, prose: Prose) -> Json:
        numbers = range(1, self.units + 1)
        return {
            "language": "en",
            "title": prose.line(40),
            "learners": prose.line(400),
            "minutes": self.units * _UNIT_MINUTES,
            "standards": [prose.line(160) for _ in range(4)],
            "big_ideas": [{"id": self._big_idea(n), "statement": prose.line(160)} for n in numbers[:4]],
            "essential_questions": [prose.line(80) for _ in range(4)],
            "units": [
                {
                    "id": f"u{n}",
                    "title": prose.line(40),
                    "summary": prose.line(400),
                    "big_ideas": [self._big_idea(n)],
                    "minutes": _UNIT_MINUTES,
                }
                for n in numbers
            ],
        }

    def _glossary(self, prose: Prose) -> Json:
        count = min(self.units * _TERMS_PER_UNIT, _MOST_TERMS)
        return {
            "terms": [
                {"term": f"term {n + 1}", "definition": prose.line(110), "unit": f"u{n * self.units // count + 1}"}
                for n in range(count)
            ]
        }


def _plan(prose: Prose, unit: str, big_idea: str) -> Json:
    return {
        "objectives": [
            {"id": f"{unit}-o{n}", "statement": prose.line(120), "big_idea": big_idea, "evidence": "both"}
            for n in _PARTS
        ],
        "misconceptions": [{"belief": prose.line(80), "remedy": prose.line(180)} for _ in range(2)],
        "modules": [
            {
                "id": f"{unit}-m{n}",
                "title": prose.line(30),
                "summary": prose.line(220),
                "objectives": [f"{unit}-o{n}"],
                "minutes": _MODULE_MINUTES,
            }
            for n in _PARTS
        ],
        "body": prose.markdown(900),
    }


def _task(prose: Prose, unit: str) -> Json:
    rubric = [
        {
            "criterion": f"{n}. {prose.line(40)}",
            "objectives": [f"{unit}-o{n}"],
            "weight": weight,
            "levels": {level: prose.line(110) for level in ("beginning", "developing", "proficient", "advanced")},
        }
        for n, weight in zip(_PARTS, (40, 30, 30), strict=True)
    ]
    texts = {"body": prose.markdown(1500), "strong_answer": prose.line(700)}
    return {"title": prose.line(40), "minutes": 25, **texts, "rubric": rubric}


def _quiz(prose: Prose, unit: str) -> Json:
    def question(number: int) -> Json:
        options = [f"{letter}: {prose.line(35)}" for letter in "ABCD"]
        return {
            "id": f"q{number + 1}",
            "objective": f"{unit}-o{number % MODULES + 1}",
            "question": prose.line(120),
            "options": options,
            "explanation": prose.line(160),
            "answer": options[number % 4],
        }

    return {"title": prose.line(40), "minutes": 10, "questions": [question(number) for number in range(6)]}


def _lesson(prose: Prose, module: str) -> Json:
    return {
        "title": prose.line(40),
        "activities": [
            {"name": prose.line(40), "minutes": minutes, "objectives": [module.replace("-m", "-o")]}
            for minutes in (5, 15, 15, _MODULE_MINUTES - 35)
        ],
        "body": prose.sections(3600, "Preparation", "Steps")
        + "\n\n"
        + prose.sections(1800, "Check for understanding", "Support and extension", "Answers"),
        "equipment": [prose.line(20) for _ in range(4)],
        "handoff": prose.line(300),
    }


def _syllabus(prose: Prose, units: int) -> Json:
    headings = ("Overview", "What you will learn", "Schedule", "Assessment", "What you need")
    return {"body": prose.sections(min(2000 + 200 * units, 25000), *headings)}
