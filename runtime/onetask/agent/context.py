"""Keeps a conversation within the model's context window, by replacing its older turns with a summary.

Messages are only ever added, since a thinking block is bound to all that came before it. To go on from a summary is to
begin again, and any turn that is carried over loses its thinking.
"""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from onetask.agent.call import Attachment, Task
from onetask.agent.request import PromptTooLong
from onetask.agent.subagents import Agent
from onetask.models import Block, Message, Reply
from onetask.models.protocol import CHARACTERS_PER_TOKEN, Role, append_blocks, characters, portable, text_of
from onetask.project.files import storable

SUMMARY = "(summary)"  # the name of the subagent that writes one, in bills
_IMAGE_TOKENS = 3000  # at the largest size that is sent
_MOST_IMAGES = 90  # a request may hold 100
# Shares of the room that the opening leaves: when it counts as full, and what the last turn and a summary may take.
_FULL, _LAST_TURN_SHARE, _SUMMARY_SHARE = 0.8, 0.5, 0.2
_STUB = 200  # the characters that are left of a result for which there is no room
_LONGEST_SUMMARY, _LONGEST_TRANSCRIPT, _SHORTEST_ENTRY = 24_000, 400_000, 80  # characters
_CHARACTERS_PER_WORD = 8
_NEVER_DROPPED = ("role", "told", "notes")  # kinds of entry in a transcript


class History:
    """A conversation's messages, and how near they are to filling the window."""

    def __init__(self, window: int | None, max_tokens: int) -> None:
        self.messages: list[Message] = []
        self.opening: list[Block] = []
        self.summary: list[Block] = []  # follows the opening, if there is one
        self.keeps_thinking = True
        self._window, self._max_tokens = window, max_tokens
        self._fixed_tokens = 0  # of the system prompt and the tools
        self._opening_tokens = 0  # of those and the opening
        self._tokens = self._images = 0  # of everything
        self._has_grown = self._was_refused = False

    def open(self, blocks: list[Block], earlier: Sequence[Message], fixed_characters: int) -> None:
        self.opening, self._fixed_tokens = blocks, fixed_characters // CHARACTERS_PER_TOKEN
        self._opening_tokens = self._fixed_tokens + _tokens(blocks)
        self._replace([*earlier, {"role": "user", "content": blocks}])
        self._has_grown = bool(earlier)

    def restart(self, summary: list[Block], kept: Sequence[Message]) -> None:
        """Begin again with the opening, a summary, and the turns that are kept whole."""
        self._replace([{"role": "user", "content": [*self.opening, *summary]}, *kept])
        self.summary = summary
        self._has_grown = self._was_refused = False

    def add(self, role: Role, blocks: list[Block]) -> None:
        append_blocks(self.messages, role, blocks)
        self._tokens += _tokens(blocks)
        self._images += _images(blocks)
        self._has_grown |= bool(blocks)

    def add_reply(self, reply: Reply) -> None:
        blocks = [block for block in reply.blocks if block["type"] != "text" or block["text"].strip()]
        self.add("assistant", blocks if self.keeps_thinking else portable(blocks))
        if not reply.served_calls:  # with those, its usage adds up several passes over the conversation
            self._tokens = max(self._tokens, reply.usage.tokens)

    def note_refusal(self, window: int | None) -> None:
        """Note that the server found the conversation too long. It may have said what its window is."""
        self._window, self._was_refused = window or self._window, True

    @property
    def counted_tokens(self) -> int:
        """The size of the conversation, or 0 until a reply has reported it."""
        return self._tokens if len(self.messages) > 1 else 0

    @property
    def room(self) -> int:
        """The tokens that a request may have, beside its reply."""
        window = self._window or self._tokens
        if self._was_refused:
            window = min(window, self._tokens)
        return window - min(self._max_tokens, window // 4)

    @property
    def room_for_turns(self) -> int:
        return max(self.room - self._opening_tokens, self.room // 6)

    @property
    def is_opening_too_long(self) -> bool:
        return self._window is not None and self._opening_tokens > self.room

    @property
    def is_nearly_full(self) -> bool:
        is_long = self._window is not None and self._tokens > self._opening_tokens + _FULL * self.room_for_turns
        is_between_turns = self._has_grown and len(self.messages) > 1 and self.messages[-1]["role"] == "user"
        return is_between_turns and (is_long or self._images > max(_MOST_IMAGES, _images(self.opening)))

    @property
    def share_of_turns(self) -> float:
        """The share of the conversation that a summary could replace."""
        return 1 - self._opening_tokens / max(self._tokens, 1) if len(self.messages) > 1 else 0

    @property
    def ends_with_image(self) -> bool:
        """True if one of the latest tool results holds an image."""
        return _images([block for block in self.messages[-1]["content"] if block["type"] == "tool_result"]) > 0

    def split(self, no_room: str) -> tuple[list[Message], list[Message]]:
        """Return the messages to summarize, and those to keep: the last calls, whose results the agent has not seen.

        A result for which there is no room is cut to a stub that ends in `no_room`.
        """
        *older, reply, answer = self.messages
        if not self._has_grown or any(block["type"] != "tool_result" for block in answer["content"]):
            return self.messages, []
        calls = portable(reply["content"])
        stubs = [_stub(result, no_room) for result in answer["content"]]
        tokens_left = _LAST_TURN_SHARE * self.room_for_turns - _tokens([*calls, *stubs])
        if tokens_left < 0:
            return self.messages, []
        results, images_left = [], _MOST_IMAGES // 2
        for whole, stub in zip(answer["content"], stubs, strict=True):
            more_tokens, images = _tokens([whole]) - _tokens([stub]), _images([whole])
            if fits := more_tokens <= tokens_left and images <= images_left:
                tokens_left -= more_tokens
                images_left -= images
            results.append(whole if fits else stub)
        kept: list[Message] = [{"role": "assistant", "content": calls}, {"role": "user", "content": results}]
        is_first_turn = older == [{"role": "user", "content": [*self.opening, *self.summary]}]
        loses_nothing = calls == [block for block in reply["content"] if "thinking" not in block["type"]]
        return [] if is_first_turn and loses_nothing else [*older, reply], kept

    def _replace(self, messages: Iterable[Message]) -> None:
        self.messages.clear()  # the request holds this same list
        self._tokens, self._images = self._fixed_tokens, 0
        for message in messages:
            self.add(message["role"], message["content"])


def _stub(result: Block, no_room: str) -> Block:
    text = text_of(result["content"])
    stub = {**result, "content": [{"type": "text", "text": f"{text[:_STUB]}\n{no_room}"}]}
    return min(result, stub, key=lambda block: _tokens([block]))


def _images(blocks: Sequence[Block]) -> int:
    return sum(_images(one["content"]) if one["type"] == "tool_result" else one["type"] == "image" for one in blocks)


def _tokens(blocks: Sequence[Block]) -> int:
    return characters(blocks) // CHARACTERS_PER_TOKEN + _IMAGE_TOKENS * _images(blocks) + 10 * len(blocks)


class _Entry(NamedTuple):
    """One part of a transcript. The message `transcript` reads these fields."""

    kind: str  # role, told, notes, said, called or got
    text: str
    call: int = 0  # the number that pairs a call with its result


async def summarize(agent: Agent, history: History, turns: Sequence[Message], role: str, place: str) -> Block:
    """Have the agent's own model summarize these turns. If it cannot, a clipped transcript stands for the summary.

    The model is sent a transcript and not the conversation, which may already be more than it can take.
    """
    library, text = agent.session.library, ""
    summarizer, entries = library.prompt("runtime/summarizer"), list(_entries(turns, history.summary))
    longest = max(min(int(history.room_for_turns * CHARACTERS_PER_TOKEN * _SUMMARY_SHARE), _LONGEST_SUMMARY), 600)
    size = min(int(history.room * CHARACTERS_PER_TOKEN * 0.95) - len(summarizer.body), _LONGEST_TRANSCRIPT)
    request = library.message("summarize", words=longest // _CHARACTERS_PER_WORD)
    while size >= longest:
        shown = _fit([_Entry("role", _clip(role, max(size // 10, 20))), *entries], size)
        transcript = library.message("transcript", entries=shown)
        task = Task(request, [Attachment("transcript", transcript)])
        environment = replace(agent.subagent_environment(place, SUMMARY, transcript), instructions=None)
        try:
            result = await agent.start(summarizer, task, agent.model.name, environment)
        except PromptTooLong:
            size = min(size, len(transcript)) * 3 // 4
        else:
            text = "" if result.stop_reason == "refusal" else result.text.strip()
            break
    text = _clip(text, longest) or library.message("transcript", entries=_fit(entries, longest))
    return {"type": "text", "text": storable(library.message("summary", text=text))}


def _entries(turns: Sequence[Message], summary: Sequence[Block]) -> Iterator[_Entry]:
    numbers, counter = dict[str, int](), itertools.count(1)
    for role, block in ((turn["role"], block) for turn in turns for block in turn["content"]):
        if block["type"] == "text":
            yield _Entry("notes" if block in summary else "told" if role == "user" else "said", block["text"])
        elif block["type"] in ("tool_use", "server_tool_use"):
            numbers[block["id"]] = number = next(counter)
            yield _Entry("called", f"{block['name']} {json.dumps(block['input'], ensure_ascii=False)}", number)
        elif "tool_use_id" in block:
            yield _Entry("got", "\n".join(_readable(block.get("content"))), numbers.get(block["tool_use_id"], 0))


def _readable(value: Any) -> Iterator[str]:
    """Yield the text in a result. The pages that a search found are encrypted, but for their titles and addresses."""
    if isinstance(value, dict):
        keys = ("title", "url", "text", *(["data"] if value.get("type") == "text" else []))
        yield from (value[key] for key in keys if isinstance(value.get(key), str))
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _readable(inner)


def _fit(entries: list[_Entry], size: int) -> list[_Entry]:
    """Fit entries into that many characters: long ones lose their middles, and then the oldest go.

    The role, the task and any earlier summary are never dropped, and may take half of the room.
    """
    told = [len(entry.text) for entry in entries if entry.kind in _NEVER_DROPPED]
    longest_told = _longest_allowed(told, size // 2)
    left = size - sum(min(length, longest_told) for length in told)
    others = [index for index, entry in enumerate(entries) if entry.kind not in _NEVER_DROPPED]
    kept = set(others[-max(left // _SHORTEST_ENTRY, 2) :])
    longest_other = _longest_allowed([len(entries[index].text) for index in kept], left - 22 * len(kept))
    return [
        entry._replace(text=_clip(entry.text, longest_other if index in kept else longest_told))
        for index, entry in enumerate(entries)
        if entry.kind in _NEVER_DROPPED or index in kept
    ]


def _longest_allowed(lengths: list[int], total: int) -> int:
    """Return the greatest length to which all can be cut, so that together they fit the total."""
    for index, length in enumerate(sorted(lengths)):
        if length * (len(lengths) - index) > total:
            return max(total // (len(lengths) - index), 20)
        total -= length
    return max(lengths, default=0)


def _clip(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[: size // 2 - 3]}[...]{text[-(size // 2 - 2) :]}"
