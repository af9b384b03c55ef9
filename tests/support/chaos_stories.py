"""Workflows to break, what a person does between their runs, and a model that is a pure function of the request.

Every reply bears the request's stamp. So a request that differs in any way leads to different files, and a reply in a
journal names the request that it answers.
"""

import hashlib
import json
import re
from dataclasses import dataclass

from support.course import triaged
from support.home import P1, P1_FILE, finding, page, pages
from support.wire import Say, data, verdict

STAMP = re.compile(r"stamp-[0-9a-f]{12}")
INDEX, KIT_GATE = "workspaces/guide/index.md", "guide/whole-review"
RUN = ("run", "guide")
PROMPTS = {
    "prompts/author.md": "---\ntools: []\n---\nROLE=author\n",
    "prompts/builder.md": "---\ntools: [Read, Write, Edit]\n---\nROLE=builder\n",
    "prompts/tinker.md": "---\ntools: [Edit, Write]\n---\nROLE=tinker\n",
    "prompts/gates/sign-off.md": "---\ncriteria:\n  worth: {description: It is ready.}\n---\nROLE=signer\n",
}


@dataclass(frozen=True)
class Phase:
    """A person's commands, and then the one that is `typed` until it ends by itself, with this code."""

    exits: int
    commands: tuple = ()
    typed: tuple = RUN
    adds: tuple = ()  # each a path, and a line that the person first adds to that file


@dataclass(frozen=True)
class Story:
    flow: str
    phases: tuple = (Phase(0),)
    is_of_changes: bool = False  # if so, its status, its bills and the person's versions are compared after each phase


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

_LONG_PAGES = """\
    triage: runtime/triage
    milestones:
      m1:
        - {step: p1, agent: author, task: ITEM=p1, reads: [brief.md, "sources/*"], writes: pages/p1.md}
        - {step: p2, agent: author, task: ITEM=p2, reads: [brief.md], writes: pages/p2.md}
        - {step: p3, agent: author, task: ITEM=p3, reads: [brief.md, pages/p1.md], writes: pages/p3.md}
        - {gate: page-review, task: ITEM=p1, judges: [pages/p1.md], reads: [brief.md]}
        - {gate: whole-review, judges: ["pages/*.md"]}
    """
_P2_FILE, _BRIEF = "workspaces/guide/pages/p2.md", "workspaces/guide/brief.md"
EDITED = Story(
    _LONG_PAGES.replace("triage: runtime/triage", ""),
    (
        Phase(0),
        Phase(0, (("comment", P1_FILE, "-m", "MISQUOTE once."), ("comment", _P2_FILE, "-m", "MISQUOTE twice."))),
    ),
    is_of_changes=True,
)
TRIAGED = Story(
    _LONG_PAGES,
    (Phase(0), Phase(0, adds=((_BRIEF, "Use a ROPE."),)), Phase(0, adds=((P1_FILE, "By a person."),))),
    is_of_changes=True,
)
_OF_THE_BRIEF = ("revise", "guide", "Use a ROPE.", "--source", "rope.md")
PLAN, WORK = (*_OF_THE_BRIEF, "--dry-run"), (*_OF_THE_BRIEF, "--yes")
ACCEPT, UNDO = ("revise", "guide", "--accept", "all"), ("revise", "guide", "--undo")
AT_ONCE = ("revise", "guide", "Mend the SECOND page.", "--yes")  # it changes nothing of a person's, so it does not wait
REVISED = Story(
    _LONG_PAGES,
    (
        Phase(0),
        Phase(0, typed=AT_ONCE),
        Phase(0, typed=PLAN, adds=((P1_FILE, "By a person."), ("rope.md", "On ropes."))),
        Phase(3, typed=WORK),
        Phase(0, typed=ACCEPT),
        Phase(0, typed=UNDO),
        Phase(0),
    ),
    is_of_changes=True,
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
    if "ROLE=" not in asked.system:
        return (_triage if triaged(asked) else _locate)(asked, stamp_of(asked))
    roles = {"lister": _list, "scribe": _write, "builder": _build, "tinker": _tinker, "author": _author}
    return roles.get(asked.who.split()[0], _judge)(asked, stamp_of(asked))


def _author(asked, stamp):
    """It writes a file that is long enough for edits. Made twice, its edit would succeed twice."""
    if "reply with only the edits" not in asked.text:
        return Say(
            "".join(f"Line {number} of a page by the {asked.who}, on knots.\n" for number in range(40))
            + f"{stamp}\nEND\n"
        )
    fails = "MISQUOTE twice" in asked.text or ("MISQUOTE once" in asked.text and "does not apply" not in asked.text)
    failing = [{"find": "no such words", "replace": ""}] if fails else []
    return data({"edits": [{"find": "END", "replace": f"{stamp}\nEND"}, *failing]})


def _triage(asked, stamp):
    reached = ("p1", "p3", "whole-review")
    return data({"reason": stamp, "affected": [key for key in triaged(asked) if key in reached]})


def _locate(asked, stamp):
    place = (
        {"starts": ["pages/p2.md"]} if "The request: Mend the SECOND" in asked.text else {"add_to_brief": "Use a ROPE."}
    )
    return data({"reason": stamp, "brief_edits": [], "add_to_brief": "", "starts": [], "reaches": [], **place})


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
