"""An agent and its subagents as a tree, with the tokens and cost at each node."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from onetask.cli.shared import tokens_and_dollars
from onetask.models import Usage
from onetask.task.journal import Bill
from onetask.words import count


def tree_lines(name: str, bills: Sequence[Bill], depth: int = 0, lead: str = "", indent: str = "") -> Iterator[str]:
    own = [one.usage for one in bills if len(one.under) == depth]
    below = list(dict.fromkeys(one.under[depth] for one in bills if len(one.under) > depth))
    in_all = (
        f" (with all beneath it: {tokens_and_dollars(sum((one.usage for one in bills), Usage()))})" if below else ""
    )
    yield f"{lead}{' '.join(name.split())}: {count(len(own), 'call')}, {tokens_and_dollars(sum(own, Usage()))}{in_all}"
    for node in below:
        theirs = [one for one in bills if one.under[depth : depth + 1] == (node,)]
        marks = ("└─ ", "   ") if node == below[-1] else ("├─ ", "│  ")
        yield from tree_lines(node.rpartition("#")[0], theirs, depth + 1, indent + marks[0], indent + marks[1])
