"""What a project holds on disk, read by the formats in docs/projects.md and with none of the runtime's code."""

import json
import re
from collections import Counter
from contextlib import suppress

from support.chaos_stories import STAMP

RECORD = "workspaces/guide.record.jsonl"
_BY_CHANCE = re.compile(
    rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z"  # a timestamp
    rb"|(?<=\d{3})-[0-9a-f]{6}(?=-ana)"  # the random part of the name of a person's comment
    rb"|(?<=\n- )'?[0-9a-f]{16}'?(?=\n)"  # the digest of that name, among those that a verdict has heard
)


def files(root):
    """All that a person would commit but the record, with hidden files, and with no timestamps outside the work."""
    found = {}
    for folder in ("workspaces", "gates", "comments"):
        for path in (path for path in (root / folder).rglob("*") if path.is_file() and path != root / RECORD):
            raw, name = path.read_bytes(), _BY_CHANCE.sub(b"", path.relative_to(root).as_posix().encode()).decode()
            found[name] = raw if folder == "workspaces" else _BY_CHANCE.sub(b"", raw)
    return found


def differences(found, expected):
    said = [f"stray file: {name}" for name in sorted(found.keys() - expected.keys())]
    said += [f"missing file: {name}" for name in sorted(expected.keys() - found.keys())]
    both = sorted(found.keys() & expected.keys())
    return said + [f"different file: {name}" for name in both if found[name] != expected[name]]


def lines(path):
    """Its whole lines, and those that an accepted revision holds."""
    return [one for line in _whole_lines(path) for one in (*line.get("made", []), line)]


def _whole_lines(path):
    found = []
    for piece in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError):
            found.append(json.loads(piece))
    return found


def journals(root):
    """With those of a revision's working copy."""
    return sorted(root.glob(".onetask/**/journals/**/*.jsonl"))


def bills(root):
    return sum(line["kind"] == "spent" for line in lines(root / RECORD))


def persons_versions(root):
    """What the record takes for a person's, and every version that history keeps of the work."""
    theirs = {(line["path"], line["digest"]) for line in lines(root / RECORD) if line["kind"] in ("edited", "saved")}
    history = root / ".onetask/history/workspaces"
    return theirs, {path.relative_to(history).as_posix() for path in history.rglob("[!.]*") if path.is_file()}


def replies(root):
    """Each reply that is wholly in a journal, by its call."""
    return {line["call"]: line for path in journals(root) for line in lines(path) if line["kind"] == "reply"}


def stamps(journaled):
    return Counter(STAMP.search(json.dumps(line["blocks"]))[0] for line in journaled.values())


def record_faults(root, journaled, lost=0):
    """For a project whose last run ended by itself. The `lost` replies, which no journal holds, may be paid for too."""
    said = [
        f"torn line left: {path.relative_to(root)}"
        for path in (root / RECORD, *journals(root))
        if len(_whole_lines(path)) != sum(map(bool, path.read_bytes().splitlines()))
    ]
    record = lines(root / RECORD)
    spent = [line for line in record if line["kind"] == "spent"]
    unjournaled = sorted({line["call"] for line in spent} - journaled.keys())
    said += _not_once("spent", [line["call"] for line in spent], {*journaled, *unjournaled[:lost]})
    said += [
        f"wrong cost: {line['call']}"
        for line in spent
        if line["call"] in journaled and line["usage"] != journaled[line["call"]]["usage"]
    ]
    verdicts = [path.relative_to(root).as_posix() for path in root.glob("comments/gates/**/*-judge.md")]
    return said + _not_once("judged", [line["comment"] for line in record if line["kind"] == "judged"], verdicts)


def _not_once(kind, recorded, expected):
    counts = Counter(recorded)
    said = [f"`{kind}` lines: {counts[name]} for {name}" for name in sorted(expected) if counts[name] != 1]
    return said + [f"`{kind}` line for nothing: {name}" for name in counts if name not in expected]
