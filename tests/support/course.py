"""A scripted model for the built-in course, which tests and benchmarks both use.

Its files are sound in structure and no more, and its verdicts pass.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from support.prose import Prose
from support.wire import Asked, Json, Say, data, solution, to_quote, to_solve, verdict

WORDS = "Light travels in straight lines, so an object in its way leaves a shadow."
_MODULE_MINUTES = 45
_TERMS_PER_UNIT, _MOST_TERMS = 5, 200  # the glossary's schema allows no more


@dataclass(frozen=True)
class Course:
    """If it `is_full_size`, its texts are filler as long as a real course's. If not, each is one sentence at most."""

    units: int = 2
    modules: int = 2  # in each unit, which has an objective for each
    is_full_size: bool = False

    def __call__(self, asked: Asked, number: int = 0) -> Say:
        if path := target(asked):
            content = self.content(path)
            if (
                "modules" in content and '"handoff"' not in f"{json.dumps(asked.schema)} {asked.text}"
            ):  # a release that has none
                content["modules"] = [{k: v for k, v in one.items() if k != "handoff"} for one in content["modules"]]
            return data(content)
        if "saw_picture" in json.dumps(asked.schema):
            return data({"saw_picture": True, "alt": "A page.", "text": WORDS})
        if names := to_solve(asked):
            return data({"answers": [solution(one, "B") for one in names]})
        if to_quote(asked):
            return data({"quotes": []})
        if listed := triaged(asked):
            return data({"reason": "It could reach anything.", "affected": listed})
        return verdict(asked, 9, summary=self._line(asked.text[-2000:], 900, "I read it."))

    def brief(self) -> str:
        header = f"---\nunits: {self.units}\nminutes: {self.units * self.modules * _MODULE_MINUTES}\n---\n"
        return f"{header}# Light and shadow\n\n{self._body('brief', 1500)}\n"

    def content(self, path: str) -> Json:
        file = PurePosixPath(path)
        writers: dict[str, Callable[[], Json]] = {
            "outline.yaml": self.outline,
            "plan.md": lambda: self.plan(file.parent.name),
            "glossary.yaml": self.glossary,
            "task.md": lambda: self.task(file.parent.name),
            "quiz.yaml": lambda: self.quiz(file.parent.name),
            "lesson.md": lambda: self.lesson(file.parent.name),
            "materials.md": lambda: {"body": f"{self._body(path, 3000)}\n\n**1.** Which way does it fall, A or B?"},
            "slides.yaml": lambda: self.slides(file.parent.name),
            **dict.fromkeys(("easier.md", "support.md", "challenge.md"), lambda: self.adapted(path)),
            "key-words.yaml": self.key_words,
            "syllabus.md": self.syllabus,
        }
        return writers[file.name]()

    def outline(self) -> Json:
        numbers, minutes = range(1, self.units + 1), self.modules * _MODULE_MINUTES
        return {
            "language": "en",
            "title": "Shadows",
            "learners": self._line("learners", 400),
            "minutes": self.units * minutes,
            "standards": [self._line(f"standard {n}", 160) for n in range(4 if self.is_full_size else 1)],
            "big_ideas": [{"id": f"b{n}", "statement": self._line(f"b{n}", 160)} for n in numbers[:4]],
            "essential_questions": ["Why does my shadow move?"],
            "units": [
                {
                    "id": f"u{n}",
                    "title": "Light",
                    "summary": self._line(f"u{n}", 400),
                    "big_ideas": [_big_idea(f"u{n}")],
                    "minutes": minutes,
                }
                for n in numbers
            ],
        }

    def plan(self, unit: str) -> Json:
        numbers = range(1, self.modules + 1)
        return {
            "objectives": [
                {
                    "id": f"{unit}-o{n}",
                    "statement": self._line(f"{unit}-o{n}", 120),
                    "big_idea": _big_idea(unit),
                    "evidence": "both" if n < self.modules else "quiz",
                }
                for n in numbers
            ],
            "misconceptions": [{"belief": "A shadow is a stain.", "remedy": self._line(unit, 300)}],
            "modules": [
                {
                    "id": f"{unit}-m{n}",
                    "title": "Torches",
                    "summary": self._line(f"{unit}-m{n}", 220),
                    "objectives": [f"{unit}-o{n}"],
                    "minutes": _MODULE_MINUTES,
                    "handoff": self._line(f"{unit}-m{n} handoff", 300),
                }
                for n in numbers
            ],
            "body": self._body(f"{unit} plan", 900),
        }

    def glossary(self) -> Json:
        count = min(self.units * _TERMS_PER_UNIT, _MOST_TERMS)
        units = {f"term {n + 1}": f"u{n * self.units // count + 1}" for n in range(count)}
        terms = units if self.is_full_size else {"ray": "u1", "shadow": "u1"}
        return {"terms": [{"term": one, "definition": self._line(one, 110), "unit": terms[one]} for one in terms]}

    def task(self, unit: str) -> Json:
        levels = ("beginning", "developing", "proficient", "advanced")
        rubric = [
            {
                "criterion": name,
                "objectives": [f"{unit}-o{n}" for n in range(1, self.modules)],
                "weight": weight,
                "levels": {level: self._line(f"{unit} {name} {level}", 160) for level in levels},
            }
            for name, weight in (("Predicts", 60), ("Explains", 40))
        ]
        texts = {
            "body": f"{self._body(f'{unit} task', 1500)}\n\n**1.** Is the lamp at A or at B?",
            "strong_answer": f"1. B. {self._line(f'{unit} answer', 700)}",
        }
        return {"title": "Puppets", "minutes": 20, **texts, "rubric": rubric}

    def quiz(self, unit: str) -> Json:
        def question(n: int) -> Json:
            options = [self._line(f"{unit} q{n} {one}", 45, one) for one in ("Behind", "In front", "Above")]
            return {
                "id": f"q{n + 1}",
                "objective": f"{unit}-o{n % self.modules + 1}",
                "question": self._line(
                    f"{unit} q{n}", 120, f"Where is shadow {n + 1}?" if n else "Where is the shadow?"
                ),
                "options": options,
                "explanation": self._line(f"{unit} why {n}", 160),
                "answer": options[0],
            }

        count = self.modules * (2 if self.is_full_size else 1)
        return {"title": "Quiz", "minutes": 10, "questions": [question(n) for n in range(count)]}

    def lesson(self, module: str) -> Json:
        activities = [
            {"name": name, "minutes": minutes, "objectives": [module.replace("m", "o")]}
            for name, minutes in (("Predict", 15), ("Test", 30))
        ]
        headings = ("Preparation", "Steps", "Check for understanding", "Support and extension", "Answers")
        return {
            "title": "Torches",
            "activities": activities,
            "body": self.headed(*headings, seed=module, size=6000) + "\n\n1. B.",
            "equipment": ["Torch"],
            "handoff": self._line(module, 300),
        }

    def slides(self, module: str) -> Json:
        def slide(n: int) -> Json:
            body = "\n".join(f"- {self._line(f'{module} s{n} {row}', 50)}" for row in range(3))
            return {"id": f"s{n}", "title": "Torches", "body": body, "notes": self._line(f"{module} s{n}", 300)}

        return {"title": "Torches", "slides": [slide(n + 1) for n in range(12 if self.is_full_size else 1)]}

    def adapted(self, path: str) -> Json:
        original = self.content(str(PurePosixPath(path).parent.with_name("materials.md")))
        return {**original, "for_teacher": self._line(path, 300)}

    def key_words(self) -> Json:
        words = [{"word": one["term"], "translation": f"{one['term']} po polsku"} for one in self.glossary()["terms"]]
        return {"languages": [{"id": "pl", "name": "polski", "words": words}]}

    def syllabus(self) -> Json:
        headings = ("Overview", "What you will learn", "Schedule", "Assessment", "What you need")
        return {"body": self.headed(*headings, size=min(2000 + 200 * self.units, 25000))}

    def headed(self, *headings: str, seed: str = "", size: int = 0) -> str:
        return "\n\n".join(f"## {one}\n\n{self._body(seed + one, size // len(headings))}" for one in headings)

    def _line(self, seed: str, size: int, short: str = WORDS) -> str:
        return Prose(seed).line(size) if self.is_full_size else short

    def _body(self, seed: str, size: int) -> str:
        return Prose(seed).markdown(size) if self.is_full_size else WORDS


def _big_idea(unit: str) -> str:
    return f"b{(int(unit[1:]) - 1) % 4 + 1}"


def target(asked: Asked) -> str | None:
    """Returns the file that a request asks for, or None if it asks for a verdict."""
    found = re.search(r"Your reply is saved as (\S+)\. ", asked.text)
    return found[1] if found else None


def triaged(asked: Asked) -> list[str]:
    """Returns the steps and gates that a triage is asked about, or none if this is another request."""
    return re.findall(r"(?m)^- (\S+) \(", asked.text.partition("This work was done before the changes above.")[2])


sound = Course()  # the small course that tests use
content, headed, outline, quiz, task = sound.content, sound.headed, sound.outline, sound.quiz, sound.task
