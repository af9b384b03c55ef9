"""Builds an agent's first request: the system prompt, then the attached files, each marked as data, then the task."""

from __future__ import annotations

import json
import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from onetask.agent.call import Attachment, Task
from onetask.errors import BadInput, Problem, Remedy
from onetask.events import Notice, ToolUsed
from onetask.models import Block, Request, ToolSpec
from onetask.models.protocol import TooLong, characters
from onetask.project.files import Line, digest, storable
from onetask.schema.adapt import without_rules
from onetask.tools.images import image_block

if TYPE_CHECKING:
    from onetask.agent.context import History
    from onetask.agent.journal import Journal
    from onetask.agent.subagents import Agent
    from onetask.schema import Schema
    from onetask.tools import SharedTools
    from onetask.tools.scope import Scope

INLINE_COMMAND = re.compile(r"(?<![^\s(])!`([^`\n]+)`")  # as in Claude Code, its output belongs in the prompt


class PromptTooLong(BadInput):
    """The first message alone is more than the model can take."""


class Opening:
    """The start of one conversation."""

    def __init__(self, agent: Agent, task: Task, inputs: Mapping[str, Any], history: History) -> None:
        self.shortened: tuple[str, ...] = ()  # the files that were cut to fit
        self._agent, self._task, self._inputs = agent, task, inputs
        self._toolbox, self._history = agent.toolbox, history
        self._say = agent.session.library.message
        self._body = agent.prompt.system(inputs, task.text)
        self._files = without_secrets(task.files, agent.toolbox.scope, agent.session.kit)
        self._words = [*([] if task.earlier else [task.text]), *task.notes]

    async def run_inline_commands(self) -> None:
        """Put the output of each inline command in its place in the prompt, if the user trusts the prompt."""
        prompt, session, is_subagent = self._agent.prompt, self._agent.session, self._agent.environment.caller
        commands: dict[str, str] = {}  # by the random mark that holds its place

        def set_apart(found: re.Match[str]) -> str:
            commands[mark := secrets.token_hex(16)] = found[1]
            return mark

        # They are taken out before anything is put in, so that no task, input or output is ever run or rendered.
        parts = tuple(
            replace(part, source=replace(part.source, text=INLINE_COMMAND.sub(set_apart, part.source.text)))
            for part in prompt.parts
        )
        if not commands:
            return
        if is_subagent or not session.consent.trust:
            hint = "A subagent's never are." if is_subagent else "If you trust them, add --trust."
            listing = ", ".join(f"`{command}`" for command in commands.values())
            session.warn(Problem(prompt.file, None, f"its inline commands are not run: {listing}", hint))
            return
        self._body = replace(prompt, parts=parts).system(self._inputs, self._task.text)
        for mark, command in commands.items():
            if mark in self._body:
                session.sink(ToolUsed(self._agent.label, "Bash", command))
                output = await self._toolbox.commands.output_of(command, {"ARGUMENTS": self._task.text})
                self._body = self._body.replace(mark, output)

    def request(self, past: Line | None) -> Request:
        """Return the request for every turn; its messages are the history's. `past` is the opening in the journal."""
        agent, prompt, reuse, tools = self._agent, self._agent.prompt, self._task.reuse, self._toolbox.specs
        schema, schema_in_words = self._schema_to_send(has_tools=bool(tools))
        request = Request(
            model=agent.model.id,
            system=self._system_prompt(),
            messages=self._history.messages,
            max_tokens=prompt.get("max_tokens", max(prompt.max_tokens, agent.model.features.max_tokens)),
            tools=tools,
            schema=schema,
            effort=prompt.get("effort"),
            shared_blocks=_count_blocks(file for file in self._files if file.shared) if reuse.siblings else None,
            lasting_blocks=_count_blocks(file for file in self._files if file.lasting) if reuse.revisions else None,
            has_twins=reuse.twins,
            seed=agent.session.next_seed(agent.label),
            reserved_tokens=prompt.max_tokens,
            schema_in_words=schema_in_words,
        )
        return self._resume(request, past) if past else request

    def begin(self, request: Request) -> None:
        """Start the history with the first message."""
        blocks: list[Block] = []
        for file in sorted(self._files, key=lambda file: (not file.shared, not file.lasting)):
            # Text that holds the closing tag gets a tag that it cannot hold: one made from its own digest.
            tag = f"file-{digest(file.text)}" if "</file" in file.text.lower() else "file"
            text = file.text.rstrip("\n")
            marked = self._say("file", tag=tag, path=file.name, text=text, cut=file.cut, unreadable=file.unreadable)
            blocks += [{"type": "text", "text": marked}, *([image_block(file.image)] if file.image else [])]
        words = [self._say("files_are_data"), *self._words] if self._files else self._words
        text = "\n\n".join(filter(None, map(str.strip, words))) or self._say("no_task")
        blocks.append({"type": "text", "text": storable(text)})
        self._history.open(blocks, self._task.earlier, request.fixed_characters)

    def shorten(self, request: Request, error: TooLong) -> None:
        """Cut the ends off the longest files that are not essential. Raises PromptTooLong if none may be cut."""
        sizes = [len(file.text) for file in self._files if not file.essential]
        if not (self._task.may_shorten and any(sizes)):
            raise self._too_long(request, error) from error
        size = len(request.system) + characters(self._history.opening)
        surplus, longest = max(int(size * (1.02 - 1 / (error.excess or 1.5))), 1), max(sizes)
        while longest and sum(max(one - longest, 0) for one in sizes) < surplus:
            longest = longest * 19 // 20
        for index, file in enumerate(self._files):
            if not file.essential and len(file.text) > longest:
                self._files[index] = replace(file, text=file.text[:longest], cut=file.cut + len(file.text) - longest)

    def save(self, request: Request, journal: Journal) -> None:
        """Have the opening written to the journal, together with the line that follows it."""
        self.shortened = tuple(file.name for file in self._files if file.cut)
        if self.shortened:
            message = f"--draft shortened {', '.join(self.shortened)} to fit the model"
            self._agent.session.sink(Notice(f"{self._agent.environment.name}: {message}"))
        journal.write_with_next(
            "opening",
            system=request.system,
            tools=[vars(tool) for tool in request.tools],
            content=self._history.opening,
            **({"earlier": self._task.earlier} if self._task.earlier else {}),
            shared=request.shared_blocks,
            lasting=request.lasting_blocks,
            shortened=self.shortened,
        )

    def _resume(self, request: Request, past: Line) -> Request:
        """Take up a journal's opening. Files and tools may have changed since, but replies are bound to what it saw."""
        # A journal that does not name its tools can go on only without its thinking.
        self._history.keeps_thinking = "tools" in past
        request = replace(
            request,
            system=past["system"],
            tools=[ToolSpec(**tool) for tool in past["tools"]] if "tools" in past else request.tools,
            shared_blocks=past["shared"],
            lasting_blocks=past.get("lasting"),
        )
        self._history.open(past["content"], past.get("earlier", ()), request.fixed_characters)
        self.shortened = tuple(past["shortened"])
        return request

    def _system_prompt(self) -> str:
        """Return the prompt's body, then the folder's instructions, then its skills."""
        environment, parts = self._agent.environment, [self._body]
        if environment.instructions:
            name, text = environment.instructions
            parts.append(self._say("guide", name=name, text=text))
        given = {skill.name: skill for skill in environment.skills}
        for name, skill in given.items():
            parts.append(self._say("step_skill", name=name, body=skill.body, references=skill.references()))
        if offered := {name: skill.description for name, skill in self._toolbox.skills.items() if name not in given}:
            parts.append(self._say("skills", skills=offered))
        return storable("\n\n".join(filter(None, parts)))

    def _schema_to_send(self, has_tools: bool) -> tuple[Schema | None, list[Block]]:
        """Return the schema, and the words to send if the server refuses it. What it cannot say joins the task."""
        schema, model = self._task.schema, self._agent.model
        if not schema:
            return None, []
        in_words = self._say("reply_schema", schema=json.dumps(schema, ensure_ascii=False))
        if not model.backend_class.shows_schema(model, schema, has_tools):
            self._words.append(in_words)
            return schema, []
        if self._task.reuse.varying and model.features.compiles_schemas:
            schema, rules = without_rules(schema, self._task.reuse.varying)
            self._words.append(self._say("reply_rules", rules=rules))
        return schema, [{"type": "text", "text": in_words}]

    def _too_long(self, request: Request, error: TooLong) -> PromptTooLong:
        agent, task = self._agent, self._task
        sizes = [(len(file.text), file.name) for file in task.files]
        sizes += [(len(request.system), "its prompt"), (sum(map(len, self._words)), "its task")]
        listing = ", ".join(f"{name} ({size:,})" for size, name in sorted(sizes, reverse=True))
        message = f"{agent.label} is too long for the model '{agent.model.name}': {error}."
        can_draft = not task.may_shorten and any(not file.essential for file in task.files)
        advice = "Shorten those, or choose a larger model"
        flags = " with --model; --draft shortens what is merely read." if can_draft else " with --model."
        remedy = Remedy("choose_model", f"{advice}.", advice + flags)
        return PromptTooLong(f"{message} It is shown, in characters: {listing}.", remedy=remedy)


def without_secrets(files: Iterable[Attachment], scope: Scope, kit: SharedTools) -> list[Attachment]:
    """Return the files, with a note in place of the text of each that is a secret of the user's, or links to one."""

    def shown(file: Attachment) -> Attachment:
        name, hidden = file.name.partition("#")[0], scope.secrets
        path = scope.root / name
        is_whole_file = name == file.name and not (file.image or file.unreadable or path.is_symlink())
        is_secret = hidden and hidden.hides(name, file.text.encode(errors="replace"))
        if not (is_secret or (hidden and not is_whole_file and hidden.hides_file(path))):
            return file
        message = "is not shown to any model, since it may hold secrets"
        kit.warn(Problem(name, None, message, "To show it, add --allow-secrets."))
        return replace(file, text=kit.library.message("tool_secret", path=name), image=None, unreadable=False)

    return list(map(shown, files))


def _count_blocks(files: Iterable[Attachment]) -> int:
    return sum(2 if file.image else 1 for file in files)
