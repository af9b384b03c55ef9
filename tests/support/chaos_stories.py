"""Workflows to break, what a person does between their runs, and a model that is a pure function of the request.

Every reply bears the request's stamp. So a request that differs in any way leads to different files, and a reply in a
journal names the request that it answers.
"""

import hashlib
import json
import re
from dataclasses import dataclass

from support.home import P1, finding, page, pages
from support.wire import Say, verdict

STAMP = re.compile(r"stamp-[0-9a-f]{12}")
INDEX, KIT_GATE = "workspaces/guide/index.md", "guide/whole-review"
PROMPTS = {
    "prompts/builder.md": "---\ntools: [Read, Write, Edit]\n---\nROLE=builder\n",
    "prompts/tinker.md": "---\ntools: [Edit, Write]\n---\nROLE=tinker\n",
    "prompts/gates/sign-off.md": "---\ncriteria:\n  worth: {description: It is ready.}\n---\nROLE=signer\n",
}


@dataclass(frozen=True)
class Phase:
    """A person's commands, and then `agents run` until it ends by itself, with this code."""

    exits: int
    commands: tuple = ()


@dataclass(frozen=True)
class Story:
    flow: str
    phases: tuple = (Phase(0),)


WHOLE = Story(
    """\
    milestones:
      m1:
        - {step: list, agent: lister, reads: [brief.md], writes: pages.yaml, schema: schemas/pages.yaml}
      m2:
        - step: page
          each: pages.yaml#pages
          agent: scribe
          task: "ITEM={{ item.id }}"
          reads: [brief.md]
          writes: "pages/{{ item.id }}.md"
          checks: [{sections: [Steps]}]
        - gate: page-review
          each: pages.yaml#pages
          task: "ITEM={{ item.id }}"
          judges: ["pages/{{ item.id }}.md"]
          rounds: 2
        - {step: kit, agent: builder, reads: [pages.yaml], writes: [index.md, cards/]}
        - {gate: whole-review, judges: [index.md, cards/], passes: 2}
        - {gate: sign-off, judges: ["pages/*.md"], reads: [index.md], human: always}
      m3:
        - {step: preface, agent: scribe, task: ITEM=preface, reads: ["pages/*.md", cards/], writes: preface.md}
    """,
    (
        Phase(3),
        Phase(3, (("reject", P1, "-m", "Name the ROPE."),)),
        Phase(3, (("comment", "workspaces/guide/pages.yaml", "-m", "DROP the last page."),)),
        Phase(0, (("approve", "guide/sign-off"),)),
    ),
)
KIT = Story(
    """\
    milestones:
      m1:
        - {step: kit, agent: builder, writes: [index.md, cards/]}
        - {gate: whole-review, judges: [index.md, cards/], passes: 2}
    """
)


def one_file(agent):
    """index.md is written, and then revised for a comment."""
    flow = f"milestones: {{m1: [{{step: index, agent: {agent}, writes: index.md}}]}}"
    return Story(flow, (Phase(0), Phase(0, (("comment", INDEX, "-m", "It is THIN."),))))


def stamp_of(asked):
    return "stamp-" + hashlib.sha256(json.dumps(asked.body, sort_keys=True).encode()).hexdigest()[:12]


def turn_of(asked):
    return sum(message["role"] == "assistant" for message in asked.body["messages"])


def reply_to(asked):
    role = {"lister": _list, "scribe": _write, "builder": _build, "tinker": _tinker}.get(asked.who.split()[0], _judge)
    return role(asked, stamp_of(asked))


def _list(asked, stamp):
    if "DROP" in asked.text:
        return pages("p1", "p2", title=stamp)
    return pages("p1", "p2", "p3", title=stamp) if "RAMBLE" in asked.text else Say(f"RAMBLE {stamp}")


def _write(asked, stamp):
    """p1 fails its check once, and then its gate until a person speaks. p2 fails its gate once."""
    if asked.who == "scribe p1" and not STAMP.search(asked.text):
        return Say(f"No heading. {stamp}")
    is_weak = {"scribe p1": "ROPE" not in asked.text, "scribe p2": "THIN" not in asked.text}.get(asked.who)
    return page(f"{'WEAK' if is_weak else 'Sound'} {stamp}")


def _judge(asked, stamp):
    if asked.who == "signer" or "WEAK" not in asked.text:
        return verdict(asked, 9, summary=stamp)
    file = "index.md" if asked.who == "editor" else f"pages/{asked.who.split()[1]}.md"
    return verdict(asked, 4, finding(file, f"It is THIN. {stamp}"), summary=stamp)


def _build(asked, stamp):
    first = [
        [_read("brief.md"), _put("index.md", f"WEAK {stamp}\nEND\n"), _put("cards/a.md", f"{stamp}\nEND\n")],
        [_grow("index.md", stamp), _grow("index.md", "again"), _read("index.md"), _put("cards/b.md", stamp)],
    ]
    later = [
        [_read("index.md"), _edit("index.md", "WEAK", "Sound"), _grow("cards/a.md", stamp)],  # WEAK may be gone
        [_grow("index.md", stamp)],
    ]
    return _take_turn(asked, stamp, later if "END" in json.dumps(asked.body["messages"][0]) else first)


def _tinker(asked, stamp):
    change = _grow("index.md", stamp) if "THIN" in asked.text else _put("index.md", f"{stamp}\nEND\n")
    return _take_turn(asked, stamp, [[change]])


def _take_turn(asked, stamp, turns):
    if turn_of(asked) >= len(turns):
        return Say(f"Done. {stamp}")
    return Say(stamp, "tool_use", [(f"{stamp}-{index}", *call) for index, call in enumerate(turns[turn_of(asked)])])


def _read(path):
    return "Read", {"file_path": path}


def _put(path, content):
    return "Write", {"file_path": path, "content": content}


def _edit(path, old, new):
    return "Edit", {"file_path": path, "old_string": old, "new_string": new}


def _grow(path, line):
    """Made twice, this Edit would succeed twice."""
    return _edit(path, "END", f"{line}\nEND")
