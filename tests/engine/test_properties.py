"""Seeded properties: of the transition tables, and of real runs over random workflows, models and people."""

import asyncio
import itertools
import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onetask import Stopped, Workspace
from onetask.engine.rules import (
    GATE_TRANSITIONS,
    STEP_TRANSITIONS,
    Best,
    GateFacts,
    Move,
    Rule,
    StepFacts,
    decide_gate,
    decide_step,
)
from onetask.models import Reply, gateway
from onetask.project.content import Content, serialize
from onetask.project.paths import glob_matches, globs_overlap
from support.home import FLOW, finding, pages
from support.wire import Refuse, Say, use, verdict

MOST_CALLS = 2000


def every(facts, **choices):
    names = list(facts.__dataclass_fields__)
    return [facts(*values) for values in itertools.product(*(choices.get(name, (False, True)) for name in names))]


def test_no_state_of_a_gate_passes_without_a_verdict_or_goes_back_without_a_round():
    reached = set()
    outcomes, humans = (None, "pass", "revise", "escalate", "error"), ("on-fail", "always", "never")
    plain = {"human": humans, "outcome": outcomes, "best": [Best.HERE], "unstable": [False]}
    iterating = {
        **plain,
        "best": Best,
        "unstable": (False, True),
        **{name: [False] for name in ("sent", "untriaged", "blocked", "mendable", "last_pass")},
    }
    plain |= {"repeats": [False], "plateau": [False]}
    for facts in (*every(GateFacts, **plain), *every(GateFacts, **iterating)):
        rule = decide_gate(facts)
        reached.add(rule)
        if rule.move is Move.PASSED:
            assert facts.outcome == "pass" and facts.clean and facts.human != "always" and not facts.rejected
        if rule.move is Move.APPROVED:
            assert facts.approved and facts.clean
        if rule.rule is Rule.LAST_PASS:  # It takes no round.
            assert facts.last_pass and facts.outcome == "pass" and facts.clean
            assert not (facts.approved or facts.rejected or facts.upstream)
        elif rule.move is Move.SEND_BACK:
            assert facts.rounds_left and not (facts.draft or facts.sent or facts.looping)
            assert facts.mendable or not (facts.untouchable or facts.upstream)
            assert not (facts.plateau or facts.repeats)
        if rule.move is Move.FAIL:
            assert facts.best is Best.HERE
    assert reached == set(GATE_TRANSITIONS)


def test_no_state_of_a_step_rewrites_a_persons_file_without_their_word():
    reached = set()
    for facts in every(StepFacts):
        rule = decide_step(facts)
        reached.add(rule)
        if rule.move is Move.WRITE and facts.protected:
            assert facts.commented or facts.missing or facts.missed or facts.bare  # That only adds frontmatter.
        if rule.move is Move.DONE:
            assert facts.checked and facts.valid_ids and (facts.clean or facts.waived) and not facts.missing
    assert reached == set(STEP_TRANSITIONS)


class World:
    """A random workflow, and a model that keeps its own account of what it was shown and what it said."""

    def __init__(self, home, seed):
        self.home, self.random, self.calls = home, random.Random(seed), 0
        self.passed, self.approved, self.released, self.persons = set(), set(), set(), {}
        self.files, self.gates, milestones = [], {}, {}
        self.sternness = self.random.choice([0.2, 0.5, 0.8])
        for number in range(self.random.randint(3, 7)):
            entries = milestones.setdefault(
                f"m{len(milestones) - (self.random.random() < 0.75 and bool(milestones))}", []
            )
            entries.append(
                self._gate(f"g{number}") if self.files and self.random.random() < 0.55 else self._step(f"s{number}")
            )
        home.write(FLOW, json.dumps({"milestones": milestones}))

    def _some(self, least):
        return self.random.sample(self.files, self.random.randint(least, min(2, len(self.files))))

    def _step(self, name):
        reads = ["brief.md", *self._some(0)]
        self.files.append(f"{name}.md")
        return {
            "step": name,
            "agent": "scribe",
            "reads": reads,
            "writes": f"{name}.md",
            "checks": [{"forbid": ["BAD"]}],
        }

    def _gate(self, name):
        self.home.write(f"prompts/gates/{name}.md", f"---\ncriteria: {{worth: It helps.}}\n---\n{name}")
        human = self.random.choice(["on-fail"] * 4 + ["always", "never"])
        self.gates[name] = {"gate": name, "judges": self._some(1), "reads": self._some(0), "human": human}
        return {**self.gates[name], "rounds": self.random.randint(1, 3)}

    async def close(self):
        pass

    async def send(self, request, attempt):
        self.calls += 1
        assert self.calls < MOST_CALLS, "the run does not end"
        for _ in range(self.random.randint(0, 6)):
            await asyncio.sleep(0)
        if self.random.random() < 0.05:
            raise Stopped("billing", "Out of credit.")
        if self.random.random() < 0.15:
            return Reply([{"type": "text", "text": "Half"}], "max_tokens")
        text = (
            self._judge(request) if request.schema else self.random.choice(["BAD", "Same", *[f"Take {self.calls}"] * 5])
        )
        return Reply([{"type": "text", "text": text}], "end_turn")

    def _judge(self, request):
        name, said = request.system.split()[0], "\n".join(block["text"] for block in request.messages[0]["content"])
        shown = dict(re.findall(r'<file path="(.+)">\n(.*)\n</file>', said))
        fails, needs_human = self.random.random() < self.sternness, self.random.random() < 0.05
        severities = ["critical", "major", "major", "minor"] if fails else ["minor"]
        findings = [
            finding(path, severity=self.random.choice(severities)) for path in shown if self.random.random() < 0.4
        ]
        if not fails and not needs_human:
            self.passed.add((name, frozenset(shown.items())))
        return json.dumps(
            {"summary": "", "findings": findings, "scores": {"worth": 3 if fails else 8}, "needs_human": needs_human}
        )

    def contents(self, paths):
        places = {path: self.home.root / "workspaces/guide" / path for path in paths}
        return frozenset((path, place.read_text().strip()) for path, place in places.items() if place.exists())

    def a_person_acts(self):
        home, path, act = self.home, self.random.choice(self.files), self.random.randrange(6)
        if act == 0:
            self.persons[path] = f"Mine {self.random.random()}"
            home.write(f"workspaces/guide/{path}", self.persons[path])
        elif act == 1:
            home.agents("comment", f"workspaces/guide/{path}", "-m", "More.")
            self.released.add(path)
        elif act == 2:
            home.write("workspaces/guide/brief.md", f"Brief {self.random.random()}")
        for name, gate in self.gates.items() if act > 2 else ():
            home.agents("approve" if act > 3 else "reject", f"guide/{name}", "-m", "So.", exits=None)
            if home.code == 0 and act > 3:
                self.approved.add((name, self.contents(gate["judges"])))
                self.persons |= dict(self.contents(gate["judges"]))
            elif home.code == 0:
                self.approved.discard((name, self.contents(gate["judges"])))
                self.released.update(gate["judges"])

    def is_vouched_for(self, name):
        gate = self.gates[name]
        judged = (name, self.contents([*gate["judges"], *gate["reads"]])) in self.passed and gate["human"] != "always"
        return judged or (name, self.contents(gate["judges"])) in self.approved


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(40), 584])  # 584 leaves a failed gate waiting on a paused one
def test_a_run_always_ends_and_passes_only_what_was_judged_or_approved(home, monkeypatch, seed):
    world = World(home, seed)
    monkeypatch.setattr(gateway.Endpoint, "join", lambda *given: world)
    for _ in range(6):
        flags = ["--draft"] if world.random.random() < 0.2 else []
        home.run(*flags, exits=None)
        code, calls = home.code, world.calls
        assert code in (0, 3, 4) or "Failed at" in home.out, home.err
        for name in world.gates:
            closed = (home.root / f"gates/guide/{name}.md").exists() and home.gate(f"guide/{name}")["status"]
            if closed in ("passed", "approved") or (code == 0 and not flags):
                assert world.is_vouched_for(name), name
        if code == 0 and not flags:
            assert "BAD" not in dict(world.contents(world.files)).values()
        kept = world.persons.keys() - world.released
        assert world.contents(kept) == {(path, world.persons[path]) for path in kept}
        if code != 4:
            home.run(*flags, exits=code)
            assert world.calls == calls, "the same command again costs nothing"
        world.a_person_acts()


class StrictWorld(World):
    """Its gates are strict. Its judge is sometimes close, misquotes, or is silent on an earlier finding."""

    def __init__(self, home, seed):
        super().__init__(home, seed)
        self.called_mended, self.dismissed = set(), set()

    def _gate(self, name):
        return {**super()._gate(name), "strict": True, "passes_if_close": 2}

    def _judge(self, request):
        if "quotes" in request.schema["properties"]:
            return json.dumps({"quotes": []})
        reply, said = (
            json.loads(super()._judge(request)),
            "\n".join(one["text"] for one in request.messages[0]["content"]),
        )
        for one in reply["findings"]:
            one |= {"problem": f"Fault {self.random.random()}.", "quote": self.random.choice(["Take", "Take", "Same"])}
        earlier = [one for one in re.findall(r"(?m)^- (f\w{6}) \(", said) if self.random.random() < 0.9]
        accounts = [{"id": one, "why": "So.", "is_mended": self.random.random() < 0.75} for one in earlier]
        self.called_mended |= {one["id"] for one in accounts if one["is_mended"]}
        scores = {"worth": reply["scores"]["worth"] - (self.random.random() < 0.2)}
        return json.dumps({**reply, "earlier": accounts, "scores": scores})

    def a_person_acts(self):
        if (findings := Workspace("guide").status().findings) and self.random.random() < 0.4:
            self.dismissed.add(name := self.random.choice(findings).id)
            self.home.agents("dismiss", "guide", name, "-m", "It may stand.")
        else:
            super().a_person_acts()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_so_does_one_with_strict_gates_and_no_finding_is_lost(home, monkeypatch, seed):
    world = StrictWorld(home, seed)
    monkeypatch.setattr(gateway.Endpoint, "join", lambda *given: world)
    for _ in range(6):
        home.run(exits=None)
        code, calls = home.code, world.calls
        assert code in (0, 3, 4) or "Failed at" in home.out, home.err
        still_open = {one.id: one.severity for one in Workspace("guide").status().findings}
        for name in world.gates:
            raised = {one["id"] for stored in home.verdicts(f"guide/{name}") for one in stored["findings"]}
            assert raised <= {*still_open, *world.called_mended, *world.dismissed}, name
            if raised and home.gate(f"guide/{name}")["status"] == "passed":
                assert {still_open[one] for one in raised & still_open.keys()} <= {"minor"}, name
        assert not world.dismissed & still_open.keys()
        kept = world.persons.keys() - world.released
        assert world.contents(kept) == {(path, world.persons[path]) for path in kept}
        if code != 4:
            home.run(exits=code)
            assert world.calls == calls, "the same command again costs nothing"
        world.a_person_acts()


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.slow
def test_so_does_one_over_a_changing_list_of_items_with_two_files_each(home, seed):
    chance, vouched, persons, released = random.Random(seed), set(), {}, set()
    home.edit("prompts/scribe.md", "tools: []", "tools: Write")
    both = '["pages/{{ item.id }}.md", "pages/{{ item.id }}-key.md"]'
    home.edit(FLOW, '["pages/{{ item.id }}.md"]', both)
    home.edit(FLOW, 'writes: "pages/{{ item.id }}.md"', f"writes: {both}")

    def files(item):
        return [f"pages/{item}.md", f"pages/{item}-key.md"]

    def texts(item):
        return tuple(home.read(f"workspaces/guide/{path}").strip() for path in files(item))

    def scribe(asked, number):
        assert number < MOST_CALLS, "the run does not end"
        if asked.results or chance.random() < 0.1:
            return Refuse(402) if chance.random() < 0.05 else Say("Done.")
        content = chance.choice(["No heading", *[f"## Steps\n{asked.who} {number}"] * 5])
        writes = [use("Write", file_path=path, content=content) for path in files(asked.who.split()[1])]
        return Say(stop="tool_use", calls=[write.calls[0] for write in writes])

    def judge(asked, number):
        shown = dict(re.findall(r'(?s)<file path="(pages/.+?)">\n(.*?)\n</file>', asked.text))
        if chance.random() < 0.3:
            return verdict(asked, 3, finding(chance.choice(list(shown))))
        vouched.add(tuple(shown.values()))
        return verdict(asked, 9)

    home.scripts = {"scribe": scribe, "critic": judge, "editor": judge}
    home.scripts["lister"] = lambda asked, number: pages(*chance.sample("abc", chance.randint(1, 3)))
    for turn in range(6):
        home.run("--jobs", "1", exits=None)
        assert home.code in (0, 3, 4), home.out + home.err
        items = re.findall(r"id: (\w)", home.read("workspaces/guide/pages.yaml"))
        assert home.code != 0 or all(texts(item) in vouched for item in items)
        assert all(home.read(path) == text for path, text in persons.items() if path not in released)
        assert home.code == 4 or home.run(exits=home.code) == []
        path = f"workspaces/guide/{chance.choice(files(chance.choice(items)))}"
        if (act := chance.randrange(4)) == 0:
            home.write(path, persons.setdefault(path, f"## Steps\nMine {turn}"))
        elif act == 1:
            released.add(path)
            home.agents("comment", path, "-m", "More.")
        else:
            home.write("workspaces/guide/brief.md", f"Brief {turn}")


def test_gates_that_keep_reopening_each_other_still_end(home, monkeypatch):
    home.write(
        FLOW,
        """\
        milestones:
          m1:
            - {step: a, agent: scribe, task: ITEM=a, writes: a.md}
            - {step: b, agent: scribe, task: ITEM=b, reads: a.md, writes: b.md}
            - {gate: page-review, judges: a.md, reads: b.md}
            - {gate: whole-review, judges: b.md}
        """,
    )

    def in_turns(sends_back_on):
        def script(asked, number):
            assert number < 100, "the run does not end"
            is_turn = home.counts["scribe b"] % 2 == 0
            return verdict(asked, 3 if is_turn == sends_back_on else 9)

        return script

    home.scripts = {"critic": in_turns(True), "editor": in_turns(False)}
    home.run("--jobs", "1", exits=3)
    assert "many times" in home.out
    assert home.run(exits=3) == []


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(10**15), 10**15)
    | st.floats(-1e9, 1e9)
    | st.text(st.characters(codec="utf-8", exclude_characters="\0\r")),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abc -:#?<1", max_size=4), inner, max_size=3),
    max_leaves=8,
)


@given(JSON | st.sampled_from(["no", "1:30", "007", "1e3", "2026-01-01", "---\na\n---", "a\n...\n", "<<", "~"]))
def test_data_comes_back_from_its_file_as_it_went_in(value):
    for path in ("a.yaml", "a.json", "a.md"):
        assert Content(path, serialize(path, {"field": value}).encode()).data == {"field": value}


PATTERNS = st.lists(st.sampled_from(["a", "b", "*", "a*", "*b", "?", "**"]), min_size=1, max_size=3).map("/".join)


@given(PATTERNS, PATTERNS)
def test_patterns_that_share_a_path_are_known_to_overlap(one, other):
    paths = ("/".join(names) for size in (1, 2, 3) for names in itertools.product(["a", "b", "ab"], repeat=size))
    assert globs_overlap(one, other) or not any(glob_matches(one, path) and glob_matches(other, path) for path in paths)
