"""Seeded properties of changes to finished work: edits, triages, reviews and revisions, over random workflows.

The model keeps its own account of what it was shown and what it said. It applies the diffs that it is shown itself.
"""

import asyncio
import json
import random
import re
from collections import defaultdict

import pytest

from onetask import Stopped
from onetask.models import Reply, Usage, gateway
from support.chaos_stored import RECORD, lines
from support.home import FLOW, finding

MOST_CALLS = 2000
TURNS = 7
BRIEF = "brief.md"
SETTLED = ("done", "passed", "approved", "carried")


def patched(texts, diffs):
    """The texts as these unified diffs leave them, or None if one does not fit."""
    result = dict(texts)
    for path, diff in diffs.items():
        old, new, used = texts.get(path, "").split("\n"), [], 0
        for start, length, body in re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? .*@@((?:\n[-+ ].*)+)", diff):
            rows, at = body.split("\n")[1:], int(start) - (length != "0")
            gone = [row[1:] for row in rows if row[0] != "+"]
            if old[at : at + len(gone)] != gone:
                return None
            new += old[used:at] + [row[1:] for row in rows if row[0] != "-"]
            used = at + len(gone)
        result[path] = "\n".join(new + old[used:])
    return result


class Model:
    """It replies at random. Each entry in its account has the prompt that it was given, and the files' texts."""

    def __init__(self, chance, units):
        self.random, self.units, self.calls, self.billed = chance, units, 0, []
        self.sternness, self.trouble = chance.choice([0, 0.1, 0.3]), chance.choice([0, 0.03])
        self.read_whole, self.reviewed = defaultdict(dict), defaultdict(dict)  # by unit, and then by call
        self.cleared = defaultdict(dict)  # likewise: the diffs over which a triage did not name it
        self.versions = defaultdict(set)  # by path: every text that a writer or the person meant it to have

    def long_text(self, word):
        return "\n".join(f"Line {number} of a file that is long enough for edits: {word}." for number in range(24))

    def reworded(self, text, word):
        """One line of the text, what it becomes, and the text then."""
        old = self.random.choice([row for row in text.split("\n") if "BAD" in row] or text.split("\n"))
        new = f"{old.partition(':')[0]}: {word}."
        return old, new, text.replace(old, new)

    async def close(self):
        pass

    async def send(self, request, attempt):
        self.calls = call = self.calls + 1
        assert call < MOST_CALLS, "the run does not end"
        for _ in range(self.random.randint(0, 6)):
            await asyncio.sleep(0)
        if self.random.random() < self.trouble:
            raise Stopped("billing", "Out of credit.")
        self.billed.append(call)
        usage = Usage(output_tokens=call)  # by which the record tells the calls apart
        if self.random.random() < 2 * self.trouble:
            return Reply([{"type": "text", "text": "Half"}], "max_tokens", usage)
        said = "\n".join(block["text"] for block in request.messages[0]["content"])
        shown = dict(re.findall(r'(?s)<file path="([^"]+)">\n(.*?)\n</file>', said))
        if "This work was done before" in said:
            reply = self._triage(call, said, shown)
        elif "The request:" in said:
            reply = self._locate(call, said, shown)
        else:
            name, prompt = re.search(r"UNIT=(\w+) (\w+)", request.system).groups()
            reply = (self._judge if name.startswith("g") else self._write)(call, said, shown, name, prompt)
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return Reply([{"type": "text", "text": text}], "end_turn", usage)

    def _write(self, call, said, shown, name, prompt):
        path, word = f"{name}.md", "BAD" if self.random.random() < 0.07 else f"take {call}"
        kind = self.random.choice(["edit"] * 5 + ["same", "whole", "misquote", "vague", "remark"])
        if kind == "whole" or "reply with only the edits" not in said:
            reply = meant = self.long_text(word.replace("BAD", "whole"))
        elif kind == "same":
            reply, meant = self.random.choice(["No change.", {"edits": []}]), shown[path]
        elif kind == "remark" and "much shorter" not in said:
            return "I have mended it."
        else:
            old, new, meant = self.reworded(shown[path], word)
            reply = {"edits": [{"find": old, "replace": new}]}
            if kind in ("misquote", "vague"):  # the good edit must not be made either
                reply["edits"].append({"find": "Line" if kind == "vague" else "no such words", "replace": "WRONG"})
                return reply
        self.versions[path].add(meant)
        self.read_whole[name][call] = prompt, {one: shown[one] for one in self.units[name]["reads"]}
        return reply

    def _judge(self, call, said, shown, name, prompt):
        gate, fails = self.units[name], self.random.random() < self.sternness
        if base := re.search(r"Your evidence was:\s+verdict (\d+)", said):
            diffs = {label.split()[-1]: diff for label, diff in shown.items() if label.startswith("the change, to")}
            earlier_prompt, texts = self.read_whole[name].get(int(base[1]), (None, {}))
            account, seen = self.reviewed, earlier_prompt == prompt and patched(texts, diffs)
        else:
            account, seen = self.read_whole, {path: shown.get(path) for path in (*gate["judges"], *gate["reads"])}
        if seen and not fails:
            account[name][call] = prompt, seen
        faulted = [path for path in gate["judges"] if fails and path in shown and self.random.random() < 0.6]
        scores = {"worth": 3 if fails else 8}
        return {
            "summary": f"verdict {call}",
            "findings": [*map(finding, faulted)],
            "scores": scores,
            "needs_human": False,
        }

    def _triage(self, call, said, shown):
        asked = dict(re.findall(r"(?m)^- (\w+) \(.*\): ([\d, ]+)$", said))
        changes = {found[1]: (found[2], shown[found[0]]) for found in re.finditer(r"change (\d+), to ([\w.]+)", said)}
        named, kind = [name for name in asked if self.random.random() < 0.3], self.random.random()
        if kind < 0.1:
            return "Nothing much is affected."
        if kind < 0.2:
            return {"reason": f"triage {call}", "affected": ["nobody"]}
        for name in asked.keys() - named:
            self.cleared[name][call] = dict(changes[number] for number in asked[name].split(", "))
        return {"reason": f"triage {call}", "affected": named}

    def _locate(self, call, said, shown):
        reply = {"reason": "There.", "brief_edits": [], "add_to_brief": "", "starts": [], "reaches": []}
        files = re.findall(r"(?m)^- (s\d\.md)$", said)
        if files and self.random.random() < 0.5:
            return {**reply, "starts": [self.random.choice(files)]}
        old, new, meant = self.reworded(shown[BRIEF], f"asked {call}")
        self.versions[BRIEF].add(meant)
        return {**reply, "brief_edits": [{"find": old, "replace": new}]}


class World:
    """A random workflow, and a person who changes its work and holds every command to the model's account."""

    def __init__(self, home, seed):
        self.home, self.random, self.units, self.prompts = home, random.Random(seed), {}, {}
        self.files, self.model = [], Model(self.random, self.units)
        self.has_a_carried_gate = False  # at the last check
        self.approved = []  # each gate that was approved, with the texts that it judges
        self.kept, self.edited, self.released = {}, set(), set()  # the person's or approved texts; and paths
        entries = [
            self._gate(f"g{number}") if number > 1 and self.random.random() < 0.6 else self._step(f"s{number}")
            for number in range(self.random.randint(4, 7))
        ]
        cut = self.random.choice([len(entries), self.random.randint(2, len(entries))])
        milestones = {name: part for name, part in (("m1", entries[:cut]), ("m2", entries[cut:])) if part}
        triage = {"triage": "runtime/triage"} if self.random.random() < 0.9 else {}
        home.write(FLOW, json.dumps({**triage, "milestones": milestones}))
        self._save(BRIEF, self.model.long_text("brief"))

    def _some(self, least, most):
        return self.random.sample(self.files, self.random.randint(least, min(most, len(self.files))))

    def _step(self, name):
        self.units[name] = {"step": name, "agent": name, "reads": [BRIEF, *self._some(0, 2)], "writes": f"{name}.md"}
        self.files.append(f"{name}.md")
        self._write_prompt(name)
        return {**self.units[name], "checks": [{"forbid": ["BAD"]}]}

    def _gate(self, name):
        judges, human = self._some(1, 3), self.random.choice(["on-fail"] * 5 + ["always"])
        reads = [path for path in (BRIEF, *self.files) if path not in judges and self.random.random() < 0.5]
        self.units[name] = {"gate": name, "judges": judges, "reads": reads, "human": human}
        self._write_prompt(name)
        return self.units[name]

    def _write_prompt(self, name):
        self.prompts[name] = f"v{self.random.randrange(10**9)}"
        folder, header = ("gates/", "criteria: {worth: It helps.}") if name.startswith("g") else ("", "tools: []")
        self.home.write(f"prompts/{folder}{name}.md", f"---\n{header}\n---\nUNIT={name} {self.prompts[name]}")

    def _save(self, path, text):
        self.home.write(f"workspaces/guide/{path}", f"{text}\n")
        self.model.versions[path].add(text)
        self.kept[path] = text
        self.edited.add(path)

    def texts(self, paths=None):
        places = {path: self.home.root / "workspaces/guide" / path for path in paths or (BRIEF, *self.files)}
        return {path: place.read_text().strip() for path, place in places.items() if place.exists()}

    def stored(self):
        paths = (
            path for top in ("workspaces/guide", "comments/workspaces") for path in (self.home.root / top).rglob("*")
        )
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def status(self):
        self.home.agents("status", "guide", "--json")
        return {entry["name"]: {**entry, "usage": None} for entry in json.loads(self.home.out)["entries"]}

    # What the person does

    def run(self, *flags):
        home = self.home
        home.run(*flags, exits=None)
        code, calls = home.code, self.model.calls
        assert code in (0, 3, 4), home.out + home.err
        if code == 0:  # every comment has been answered
            self.kept = {path: text for path, text in self.kept.items() if path not in self.released}
            self.edited, self.released = self.edited - self.released, set()
        self.check(is_done=code == 0, is_exact=code == 0 and "--exact" in flags)
        if code != 4:
            home.run(*flags, exits=code)
            assert self.model.calls == calls, "the same command again costs nothing"

    def act(self):
        acts = [self.edit, self.edit, self.edit_brief, self.edit_brief, self.edit_prompt, self.comment, self.decide]
        self.random.choice([*acts, self.revise, self.revise, self.revise, self.undo_later])()

    def edit(self, path=None):
        texts = self.texts()
        path = path or self.random.choice(list(texts))
        self._save(path, self.model.reworded(texts[path], f"mine {self.random.randrange(10**9)}")[2])

    def edit_brief(self):
        self.edit(BRIEF)

    def edit_prompt(self):
        self._write_prompt(self.random.choice(list(self.units)))
        if self.random.random() < 0.5:  # so that a triage has something to be asked about
            self.edit_brief()

    def comment(self):
        path = self.random.choice(self.files)
        self.home.agents("comment", f"workspaces/guide/{path}", "-m", "More.", exits=None)
        self.released.add(path)

    def decide(self):
        for name, gate in self.units.items():
            if "gate" not in gate or self.random.random() < 0.4:
                continue
            is_approval, texts = self.random.random() < 0.75, self.texts(gate["judges"])
            self.home.agents("approve" if is_approval else "reject", f"guide/{name}", "-m", "So.", exits=None)
            if self.home.code == 0 and is_approval:
                self.approved.append((name, texts))
                self.kept |= texts
                for step in (path.removesuffix(".md") for path in texts):  # an approval accepts it as up to date
                    made_from = self.prompts[step], self.texts(self.units[step]["reads"])
                    self.model.read_whole[step][f"approval {len(self.approved)}"] = made_from
            elif self.home.code == 0:
                self.approved = [one for one in self.approved if one != (name, texts)]
                self.released.update(texts)

    def _revise(self, *words):
        self.home.agents("revise", "guide", *words, "--json", exits=None)
        assert self.home.code in (0, 1, 2, 3, 4)
        return json.loads(self.home.out or "{}")

    def revise(self):
        words = [f"Wish {self.random.randrange(10**9)}.", "--yes"][self.random.random() < 0.15 :]
        before, accepted = (self.stored(), self.status()), set()
        revision = self._revise(*words)
        while self.home.code == 4:
            assert self.stored() == before[0]
            revision = self._revise(*words)
        if revision.get("state") == "proposed":
            calls = self.model.calls
            assert self._revise(*words) == revision and self.model.calls == calls, "asking again costs nothing"
            assert (self.stored(), self.status()) == before, "nothing changes while it waits"
            if self.random.random() < 0.4:
                changed = [one["path"] for one in revision["changes"] if one["path"] in self.texts()]
                self.edit(edited := self.random.choice([*self.texts(), *changed]))
                if self.random.random() < 0.4:
                    self.run()
                before, revision = (self.stored(), self.status()), self._revise("--show")
                assert all(one["state"] == "overtaken" for one in revision["changes"] if one["path"] == edited)
            revision, accepted = self._decide_on(revision)
        if revision.get("state") != "applied":
            assert (self.stored(), self.status()) == before, "a revision that is dropped leaves nothing"
            self.check()
            return
        kept, now = self.kept, self.texts()
        self.kept = {path: text for path, text in kept.items() if path not in accepted}
        self.kept |= {path: now[path] for path in accepted & self.edited}  # it is still theirs
        self.check()
        if self.random.random() < 0.45:
            calls, self.kept = self.model.calls, kept
            assert self._revise("--undo")["state"] == "undone" and self.model.calls == calls
            assert self.stored() == before[0], "an undo gives back the same bytes"
            # Work that was open may stand otherwise, since the revision's verdicts stay on file.
            settled = {name: entry for name, entry in before[1].items() if entry["state"] in SETTLED}
            assert settled.items() <= self.status().items(), "an undo gives back the same status"

    def _decide_on(self, revision):
        proposed, accepted = [one["path"] for one in revision["changes"] if one["state"] == "proposed"], set()
        if self.random.random() < 0.1:
            return self._revise("--undo"), accepted
        for path in proposed:
            accepted |= {path} if self.random.random() < 0.7 else set()
            revision = self._revise("--accept" if path in accepted else "--decline", path)
        return revision if proposed else self._revise("--accept", "all"), accepted

    def undo_later(self):
        """The last revision may be far back, so it is only asked to lose no later edit and to pass nothing unjudged."""
        before, undone = self.texts(), self._revise("--undo")
        changed = {path for path, text in before.items() if self.texts().get(path) != text}
        assert changed <= {one["path"] for one in undone.get("changes", ())}
        self.kept = {path: text for path, text in self.kept.items() if path not in changed}
        self.edited -= changed - {BRIEF}

    # What must hold

    def check(self, is_done=False, is_exact=False):
        texts = self.texts()
        assert all(text in self.model.versions[path] for path, text in texts.items()), "edits are made all or none"
        for path in self.kept.keys() - self.released:
            assert texts[path] == self.kept[path], f"{path} is a person's or approved"
        spent = [line["usage"]["output_tokens"] for line in lines(self.home.root / RECORD) if line["kind"] == "spent"]
        assert sorted(spent) == sorted(self.model.billed), "every call is billed once"
        status = self.status()
        self.has_a_carried_gate = any((one["kind"], one["state"]) == ("gate", "carried") for one in status.values())
        for name, entry in status.items():
            state, unit = entry["state"], self.units[name]
            is_left_alone = "step" in unit and self._is_protected(unit["writes"])
            assert not is_done or is_left_alone or state in SETTLED, name
            if state == "carried":
                triage = int(re.search(r"triage (\d+)", entry["reason"])[1])
                assert self._is_carried(name, self.model.cleared[name].get(triage)), f"{name} may not be carried"
                assert is_left_alone or not is_exact, f"{name} rests on a carry"
            elif state == "approved":
                assert (name, self.texts(unit["judges"])) in self.approved
            elif "awaits sign-off" in entry["reason"]:
                is_carried = any(self._is_carried(name, diffs) for diffs in self.model.cleared[name].values())
                assert is_carried or self._now(name) in self._seen_by(name), f"{name} was not judged"
            elif state == "passed":
                assert unit["human"] != "always"
                is_whole = self._now(name) in self.model.read_whole[name].values()
                assert is_whole or self._now(name) in self.model.reviewed[name].values(), f"{name} was not judged"
                assert is_whole or not is_exact, f"{name} rests on a review"
            elif state == "done" and not entry["reason"]:
                assert self._now(name) in self.model.read_whole[name].values(), f"{name} is out of date"
                assert "BAD" not in texts[unit["writes"]]

    def _now(self, name):
        unit = self.units[name]
        return self.prompts[name], self.texts([*unit.get("judges", ()), *unit["reads"]])

    def _is_protected(self, path):
        text = self.texts().get(path, "")
        return "mine" in text or path in self.kept or any(texts.get(path) == text for _, texts in self.approved)

    def _seen_by(self, name):
        return [*self.model.read_whole[name].values(), *self.model.reviewed[name].values()]

    def _is_carried(self, name, diffs):
        """Whether these diffs lead from what it last saw, under today's prompt, and leave it no file to judge."""
        if not diffs:
            return False
        unit, (prompt, now) = self.units[name], self._now(name)
        for path in diffs.keys() & unit.get("judges", ()):
            first = next(key for key, one in self.units.items() if path in one.get("judges", ()))
            if name == first or unit["human"] == "always":
                return False
        return any(given == prompt and patched(texts, diffs) == now for given, texts in self._seen_by(name))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_after_any_changes_nothing_passes_unless_it_was_judged_approved_or_carried(home, monkeypatch, seed):
    world = World(home, seed)
    monkeypatch.setattr(gateway.Endpoint, "join", lambda *given: world.model)
    world.run()
    for _ in range(TURNS):
        world.act()
        if world.random.random() < 0.8:
            world.run(*["--exact"] * (world.random.random() < 0.2))
        else:
            world.check()
        if world.has_a_carried_gate and world.random.random() < 0.3:
            world.run("--exact")
