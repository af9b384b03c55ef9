"""Two small episodes, and a scripted model for every role in a study.

The worker gets the odd cases wrong unless its skill has RULE, and the plain ones wrong if it has HARM.
"""

import json
import re

import yaml

from support.improve import NO_EDIT, diagnosis, edit, question
from support.wire import Say, data

BASE, OUT = "studies/episodes/notes", "evals/studies/s"
SKILL = "---\nname: notes\ndescription: Notes.\nmetadata: {onetask-steps: alone/work}\n---\nWrite a note.\n"
FILE = "prompts/skills/notes/SKILL.md"
SLICES = {
    "trigger": ["odd1"],
    "target": [f"odd{n}" for n in range(2, 8)],
    "regression": ["plain1"],
    "challenge": ["odd8"],
    "locked": ["odd9", "plain2"],
}
FEW = SLICES | {"target": ["odd2", "odd3"]}  # enough for a promotion at an alpha of 0.25
CASES = [name for names in SLICES.values() for name in names]
FACTS = {
    "symptom": {"field": "problem", "text": "FACT odd ones are wrong."},
    "rule": {"field": "target", "text": "FACT follow the rule."},
    "detail": {"field": "target", "text": "FACT on Sundays too.", "after": ["rule"]},
    "keep": {"field": "invariants", "text": "FACT it stays a note."},
}
FAULTY, SOUND = "Mend the odd ones.", "Shake it up."
_ROLES = {
    "A person wants a prompt": "diagnose",
    "You make one candidate": "edit",
    "You rewrite a skill": "rewrite",
    "A person has asked for a change": "oracle",
    "You compare two lists": "match",
    "You score one piece": "judge",
}


def role_of(asked):
    return next((role for start, role in _ROLES.items() if asked.system.startswith(start)), "work")


def rewritten(asked, text):
    return data(
        {"summary": "Anew.", "text": text}
        | ({"hypothesis": "It lacks."} if "hypothesis" in asked.schema["properties"] else {})
    )


def _work(asked):
    said = asked.system + asked.text
    is_right = "RULE" in said if "CASE=odd" in said else "HARM" not in said
    return Say("Fine." if is_right else "WRONG")


def _diagnose(asked):
    if SOUND in asked.text and "whichever owner" not in asked.text:
        return diagnosis(owner="nobody")
    return diagnosis(*[question("rule")] * ("FACT" not in asked.text))


def _oracle(asked):
    return data({"facts": re.findall(r"The question: What of (\w+)", asked.text) or ["symptom"]})


USUAL = {
    "work": _work,
    "diagnose": _diagnose,
    "edit": lambda asked: NO_EDIT if "tried beside yours" in asked.text else edit("RULE", file=FILE),
    "rewrite": lambda asked: rewritten(asked, "HARM" if SOUND in asked.text else "RULE HARM"),
    "oracle": _oracle,
    "match": lambda asked: data({"reasoning": "", "stated": ["rule", "symptom"], "supported": ["S1"]}),
    "judge": lambda asked: data({name: {"evidence": "So.", "score": 10} for name in asked.schema["properties"]}),
}


class Field:
    """`replies` may have, for a role, a function to use in place of the usual one."""

    def __init__(self, home):
        self.home, self.replies = home, {}
        home.scripts[""] = self.answer
        suite = {"agent": "worker.md", "delivers": "note.md", "assertions": [{"file": "note.md", "forbid": ["WRONG"]}]}
        self.save(f"{BASE}/suite.yaml", suite | {"cases": {name: f"CASE={name}" for name in CASES}})
        self.save(
            f"{BASE}/samples.yaml",
            {name: {"right": {"note.md": "Fine."}, "wrong": {"note.md": "WRONG"}} for name in CASES},
        )
        home.write(f"{BASE}/worker.md", "---\ntools: []\n---\nYou work.\n")
        self._lay_out(FEW, alpha=0.25)

    def enlarge(self):
        """Gives the episodes enough cases for the usual alpha."""
        self._lay_out(SLICES)

    def _lay_out(self, slices, **terms):
        self.slices, self.terms = slices, {"repeats": 1, "candidates": 1, "passes": 1, **terms}
        self.episode("faulty")
        self.episode("sound", SKILL + "RULE\n", "nobody", "RETAIN_INCUMBENT", type="no_change", request=SOUND)
        self.design()

    def answer(self, asked, number=0):
        role = role_of(asked)
        return (role in self.replies and self.replies[role](asked)) or USUAL[role](asked)

    def save(self, path, value):
        self.home.write(path, yaml.safe_dump(value, sort_keys=False))

    def episode(self, name, skill=SKILL, cause="skill", action="REVISE_SKILL", facts=FACTS, **keys):
        said = {"author": "model-authored", "domain": "documents", "type": "ambiguous", "request": FAULTY}
        hidden = {"cause": cause, "action": action, "why": "SECRET why.", "requirement": facts}
        self.save(f"{BASE}/{name}/episode.yaml", {**said, "cases": self.slices, "hidden": hidden, **keys})
        self.home.write(f"{BASE}/{name}/skill/SKILL.md", skill)

    def design(self, **keys):
        self.save("studies/s.yaml", {"episodes": ["episodes/"], **self.terms, **keys})

    def run(self, *flags, exits=0):
        self.home.agents("study", "run", "s", *flags, exits=exits)

    def one(self, condition, episode="faulty", **keys):
        """Runs just this cell, and returns its row. An ablation comes with C0."""
        kinds = {"conditions": [condition]} if len(condition) == 2 else {"conditions": ["C0"], "ablations": [condition]}
        self.design(episodes=[f"episodes/notes/{episode}"], **kinds, **keys)
        self.run()
        return self.results["cells"][-1]

    def asked(self, role):
        return [one for one in self.home.requests if role_of(one) == role]

    @property
    def worked_on(self):
        return {re.search(r"CASE=(\w+)", one.text)[1] for one in self.asked("work")}

    @property
    def results(self):
        return json.loads(self.home.read(f"{OUT}/results.json"))

    @property
    def cells(self):
        return {(one["episode"].removeprefix("notes/"), one["condition"]): one for one in self.results["cells"]}
