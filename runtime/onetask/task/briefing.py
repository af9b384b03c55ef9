"""The system prompt: the agent's body, then the folder's instructions and its skills."""

from __future__ import annotations

import re
import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from onetask.errors import Problem
from onetask.events import ToolUsed
from onetask.project.files import storable
from onetask.task.tree import Node
from onetask.tools.toolbox import Toolbox

INLINE = re.compile(r"(?<![^\s(])!`([^`\n]+)`")  # Claude Code's mark for a command whose output belongs in the prompt


def briefed(body: str, node: Node, toolbox: Toolbox) -> str:
    say, guide = node.job.session.library.message, node.job.guide
    parts = [body, say("guide", name=guide[0], text=guide[1]) if guide else ""]
    given = {one.name: one for one in node.job.skills}
    parts += [say("step_skill", name=name, body=one.body, references=one.references()) for name, one in given.items()]
    offered = {name: one.description for name, one in toolbox.skills.items() if name not in given}
    parts += [say("skills", skills=offered)] if offered else []
    return storable("\n\n".join(filter(None, parts)))


async def with_inline_commands(node: Node, toolbox: Toolbox, inputs: Mapping[str, Any], task: str) -> str | None:
    """The body with each one's output in its place, if it has any and they may run."""
    agent, session, commands = node.agent, node.job.session, dict[str, str]()

    def set_apart(found: re.Match[str]) -> str:
        commands[mark := secrets.token_hex(16)] = found[1]
        return mark

    # They are taken out before anything is put in, so that no task, input or output is ever run or rendered.
    parts = [
        replace(one, source=replace(one.source, text=INLINE.sub(set_apart, one.source.text))) for one in agent.parts
    ]
    if not commands:
        return None
    if node.job.caller or not session.kit.consent.trust:
        hint = "A subagent's never are." if node.job.caller else "If you trust them, add --trust."
        listing = ", ".join(f"`{one}`" for one in commands.values())
        session.warn(Problem(agent.file, None, f"its inline commands are not run: {listing}", hint))
        return None
    body = replace(agent, parts=tuple(parts)).system(inputs, task)
    for mark in (mark for mark in commands if mark in body):
        session.sink(ToolUsed(node.label, "Bash", commands[mark]))
        body = body.replace(mark, await toolbox.commands.output_of(commands[mark], {"ARGUMENTS": task}))
    return body
