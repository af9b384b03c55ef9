"""A scripted diagnosis, editor and drafter, over the suite of `support.evals`."""

import json

from support.wire import data

REQUEST = "Make the poems better."
CASES = {f"c{n}": f"CASE=c{n}" for n in range(1, 9)}
SLICED = {
    "seen": {"brief": "CASE=seen", "slice": "trigger"},
    **{f"t{n}": {"brief": f"CASE=t{n}", "slice": "target"} for n in range(1, 4)},
    **{f"r{n}": {"brief": f"CASE=r{n}", "slice": "regression"} for n in range(1, 3)},
    "hard": {"brief": "CASE=hard", "slice": "challenge"},
    "last": {"brief": "CASE=last", "slice": "locked"},
}
FEW = {name: SLICED[name] for name in ("seen", "t1", "t2", "r1")}  # enough for one candidate at an alpha of 0.25


def role_of(asked):
    starts = {
        "A person wants a prompt": "diagnose",
        "You make one candidate": "edit",
        "One step of a workflow": "draft",
    }
    return next((role for start, role in starts.items() if asked.system.startswith(start)), None)


def diagnosis(*decisions, owner="skill", confidence=0.8, **more):
    said = {"evidence": "They are dull.", "owner": owner, "decisions": decisions, "confidence": confidence}
    contract = {"problem": "Dull.", "target": "It is lively.", "invariants": [], "hypothesis": "It lacks a rule."}
    contract |= {} if owner == "skill" else dict.fromkeys(("problem", "target", "hypothesis"), "")
    return data({**said, "advice": "", **contract, **more})


def question(name, *after, **more):
    said = {"id": name, "field": "target", "question": f"What of {name}?", "after": after, "critical": True}
    return {**said, "could_alter": True, "gain": 0.5, "answer": "", "source": "", "quote": "", **more}


def edit(new, old="", file="prompts/poet.md"):
    return data({"summary": "A rule.", "edits": [{"file": file, "old": old, "new": new}]})


NO_EDIT = data({"summary": "Nothing more would help.", "edits": []})


def skill(failure_modes="### No steps\n\nBegin with the heading. LESSON", references=(), **more):
    said = {
        "reason": "It fails often.",
        "description": "Pages that pass.",
        "when": "For a page.",
        "when_not": "For a list.",
    }
    return data({**said, "failure_modes": failure_modes, "references": references, **more})


class Shop:
    """`replies` has, for each role, the replies to give in turn. The last is repeated, and a function is called."""

    def __init__(self, lab):
        self.lab, self.home = lab, lab.home
        self.replies = {"diagnose": [diagnosis()], "edit": [edit("MARK=8"), NO_EDIT], "draft": [skill()]}
        lab.home.scripts[""] = self.answer
        self.cases(SLICED)
        self.terms = []

    def shrink(self, cases=FEW):
        """Makes the trial as small as one can be that promotes."""
        self.cases(cases)
        self.terms = ["--alpha", "0.25"]

    def answer(self, asked, number):
        if (role := role_of(asked)) is None:
            return self.lab.answer(asked)
        replies = self.replies[role]
        reply = replies[min(len(self.asked(role)), len(replies)) - 1]
        return reply(asked) if callable(reply) else reply

    def cases(self, cases, **keys):
        self.lab.suite(arms=None, cases=cases, **keys)

    def asked(self, role):
        return [one for one in self.home.requests if role_of(one) == role]

    def begin(self, *flags, exits=3):
        self.home.agents("improve", "poet", REQUEST, "--cases", "s.yaml", *self.terms, *flags, exits=exits)

    def go(self, *flags, exits=3):
        self.home.agents("improve", "poet-1", *flags, exits=exits)

    def tried(self, *flags, exits=3):
        self.begin(*flags)
        self.go("--confirm", exits=exits)
        return self.last("tried")

    def lines(self, kind=None):
        lines = map(json.loads, self.home.read("evolve/ledger.jsonl").splitlines())
        return [line for line in lines if kind in (None, line["kind"])]

    def last(self, kind):
        return self.lines(kind)[-1]
