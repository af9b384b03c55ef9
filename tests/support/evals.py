"""A small suite, and a scripted model for it: a writer says its mark, and the judge gives the mark that it reads."""

import json
import re

import yaml

from support.wire import Say, data

SUITE = {
    "agent": "poet",
    "delivers": "poem.md",
    "assertions": [{"rubric": {"good": "It is good."}}],
    "arms": {"old": {}, "new": {"append": {"poet": "MARK=8"}}},
    "cases": {"sea": "CASE=sea"},
    "repeats": 1,
    "judge": {"passes": 1},
}
DERIVED = {"requirements": [{"requirement": "It rhymes.", "weight": 3}, {"requirement": "It is short.", "weight": 1}]}


def is_judge(asked):
    return asked.system.startswith("You score one piece")


def is_deriver(asked):
    return asked.system.startswith("Several pieces of work")


def case_of(asked):
    return re.search(r"CASE=(\w+)", asked.text)[1]


def marks(asked, score):
    return data({name: {"evidence": "I read it.", "score": score} for name in asked.schema["properties"]})


def mark_in(text, default=5):
    return float([default, *re.findall(r"MARK=([\d.]+)", text)][-1])


def usual(asked, number=0):
    if is_deriver(asked):
        return data(DERIVED)
    return marks(asked, mark_in(asked.text)) if is_judge(asked) else Say(f"A poem. MARK={mark_in(asked.system):g}")


class Lab:
    """`writer` and `judge` may answer a request in place of the usual."""

    def __init__(self, home):
        self.home, self.writer, self.judge = home, lambda asked: None, lambda asked: None
        home.write("prompts/poet.md", "---\ntools: []\n---\nROLE=poet\n")
        home.scripts[""] = home.scripts["poet"] = self.answer
        self.suite()

    def answer(self, asked, number=0):
        own = None if is_deriver(asked) else (self.judge if is_judge(asked) else self.writer)(asked)
        return own or usual(asked)

    def suite(self, **keys):
        said = {key: value for key, value in {**SUITE, **keys}.items() if value is not None}
        self.home.write("s.yaml", yaml.safe_dump(said, sort_keys=False))

    def eval(self, *flags, exits=0):
        self.home.agents("eval", "s.yaml", *flags, exits=exits)
        return self.results if (self.home.root / "evals/s/results.json").exists() else None

    @property
    def results(self):
        return json.loads(self.home.read("evals/s/results.json"))

    @property
    def runs(self):
        return {run["name"]: run for run in self.results["runs"]}

    @property
    def scores(self):
        return {name: run["score"] for name, run in self.runs.items()}

    @property
    def judged(self):
        return list(filter(is_judge, self.home.sent))

    @property
    def written(self):
        return [asked for asked in self.home.sent if not (is_judge(asked) or is_deriver(asked))]

    def score(self, *arguments, exits=0):
        self.home.agents("score", *arguments, "--out", "scores.json", exits=exits)
        return json.loads(self.home.read("scores.json")) if exits != 2 else None
