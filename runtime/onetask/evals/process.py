"""How a run went, from its record and journals: its figures and its conversations. None of this enters a score."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from onetask.errors import BadInput
from onetask.evals.staging import WORKSPACE
from onetask.models import Block, Usage
from onetask.project.layout import Project
from onetask.project.lines import Line
from onetask.record import Record
from onetask.task.journal import Journal


def process_of(root: Path) -> dict[str, Any]:
    record = Record(Project(root).workspace(WORKSPACE))
    lines = [line for path in journals_of(root) for line in lines_of(path)]
    blocks = (block for line in lines if line["kind"] == "reply" for block in line["blocks"])
    tools = Counter(block["name"] for block in blocks if block["type"] in ("tool_use", "server_tool_use"))
    usage = sum((call.usage for call in record.calls.values()), Usage())
    return {
        "calls": len(record.calls),
        "tokens": usage.tokens,
        **asdict(usage),
        "tool_uses": dict(tools),
        "subagents": sorted({one.rpartition("#")[0] for line in record.lines for one in line.get("under", ())}),
        "tool_errors": sum(bool(line["result"].get("is_error")) for line in lines if line["kind"] == "result"),
    }


def journals_of(root: Path) -> list[Path]:
    """In the order in which they ended."""
    return sorted(root.glob(f".onetask/journals/{WORKSPACE}/*/*.jsonl"), key=lambda path: path.stat().st_mtime_ns)


@dataclass(frozen=True)
class Talk:
    who: str
    turns: list[tuple[str, str]]  # each with its role


def talks(journals: Sequence[Path], name: str | None = None) -> Iterator[Talk]:
    for lines in filter(None, map(lines_of, journals)):
        bill = next((line for line in lines if "who" in line), {})
        who = " > ".join([name or bill.get("who", ""), *(one.rpartition("#")[0] for one in bill.get("under", ()))])
        yield Talk(f"{who}, on {bill.get('model')}", [turn for line in lines for turn in _turns(line) if turn[1]])


def lines_of(path: Path) -> list[Line]:
    with suppress(BadInput):  # a damaged one is reported by the run that needs it
        return list(Journal(path, path.name).past)
    return []


def _turns(line: Line) -> Iterator[tuple[str, str]]:
    match line["kind"]:
        case "opening":
            yield "system", line["system"]
            yield "user", text_of(line["content"])
        case "reply":
            yield "agent", text_of(line["blocks"])
        case "result":
            yield "tool error" if line["result"].get("is_error") else "tool", text_of(line["result"]["content"])
        case "summary":
            yield "summary", text_of(line["notes"])


def text_of(blocks: Sequence[Block]) -> str:
    def one(block: Block) -> str:
        if "input" in block:
            said = ((key, v if isinstance(v, str) else json.dumps(v)) for key, v in dict(block["input"]).items())
            return "\n".join([f"[{block['name']}]", *(f"{key}: {value}" for key, value in said)])
        return "[a picture]" if block["type"] == "image" else str(block.get("text", ""))

    return "\n\n".join(filter(None, map(one, blocks)))
