"""Keeps a conversation within the model's context window.

Messages are only ever added, since a thinking block is bound to all that came before it. To go on from a summary
is to
begin again, and any turn that is carried over loses its thinking.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal

from onetask.library import Library
from onetask.models import Block, Message, Reply
from onetask.models.protocol import CHARACTERS_PER_TOKEN, characters
from onetask.project.files import Line

_IMAGE_TOKENS = 3000  # at the largest size that is sent
_MOST_IMAGES = 90  # a request may hold 100
_FULL = 0.8  # of the room that the opening leaves
_CARRIED_OVER = 0.5  # the most of that room that the last turn may take
_STUB = 200  # characters that are left of a result for which there is no room


class History:
    def __init__(self, window: int | None, max_tokens: int) -> None:
        self.messages: list[Message] = []
        self.opening: list[Block] = []
        self.notes: list[Block] = []  # the summary that follows it, if there is one
        self._window, self._max_tokens = window, max_tokens
        self._tokens = self._floor = self._fixed = self._images = 0
        self._has_grown = self._was_refused = False

    def open(self, blocks: list[Block], earlier: Sequence[Message], fixed_characters: int) -> None:
        """`fixed_characters` are those of the system prompt and the tools."""
        self.opening, self._fixed = blocks, fixed_characters // CHARACTERS_PER_TOKEN
        self._floor = self._fixed + _tokens(blocks)
        self._begin([*earlier, {"role": "user", "content": blocks}])
        self._has_grown = bool(earlier)

    def go_on_from(self, notes: list[Block], kept: Sequence[Message]) -> None:
        self._begin([{"role": "user", "content": [*self.opening, *notes]}, *kept])
        self.notes, self._has_grown, self._was_refused = notes, False, False

    def add(self, role: Literal["user", "assistant"], blocks: list[Block]) -> None:
        if not blocks:
            return
        before = self.messages.pop()["content"] if self.messages and self.messages[-1]["role"] == role else []
        self.messages.append({"role": role, "content": [*before, *blocks]})
        self._tokens += _tokens(blocks)
        self._images += _images(blocks)
        self._has_grown = True

    def add_reply(self, reply: Reply, is_bound: bool) -> None:
        blocks = [block for block in reply.blocks if block["type"] != "text" or block["text"].strip()]
        self.add("assistant", blocks if is_bound else unbound(blocks))
        if not reply.served_calls:  # else the count adds up several passes over the conversation
            self._tokens = max(self._tokens, reply.usage.tokens)

    def refused(self, window: int | None) -> None:
        """The server would not take it, and may have said what it would."""
        self._window, self._was_refused = window or self._window, True

    @property
    def counted_tokens(self) -> int:
        """The size of the conversation once it has turns, which is kept up as it grows. Else 0."""
        return self._tokens if len(self.messages) > 1 else 0

    @property
    def room(self) -> int:
        """Tokens for a request, beside its reply."""
        window = self._window or self._tokens
        window = min(window, self._tokens) if self._was_refused else window
        return window - min(self._max_tokens, window // 4)

    @property
    def room_for_turns(self) -> int:
        return max(self.room - self._floor, self.room // 6)

    @property
    def is_opening_too_long(self) -> bool:
        return self._window is not None and self._floor > self.room

    @property
    def is_nearly_full(self) -> bool:
        is_long = self._window is not None and self._tokens > self._floor + _FULL * self.room_for_turns
        is_between_turns = self._has_grown and len(self.messages) > 1 and self.messages[-1]["role"] == "user"
        return is_between_turns and (is_long or self._images > max(_MOST_IMAGES, _images(self.opening)))

    @property
    def share_of_turns(self) -> float:
        """How much of it a summary could replace."""
        return 1 - self._floor / max(self._tokens, 1) if len(self.messages) > 1 else 0

    def split(self, no_room: str) -> tuple[list[Message], list[Message]]:
        """What to summarize, and the last calls with their results, which the agent has yet to see.

        A result for which there is no room is cut to a stub that ends in `no_room`.
        """
        *before, said, got = self.messages
        if not self._has_grown or any(block["type"] != "tool_result" for block in got["content"]):
            return self.messages, []
        calls, results = unbound(said["content"]), list[Block]()
        stubs = [_stub(result, no_room) for result in got["content"]]
        left, images = _CARRIED_OVER * self.room_for_turns - _tokens([*calls, *stubs]), _MOST_IMAGES // 2
        if left < 0:
            return self.messages, []
        for whole, stub in zip(got["content"], stubs, strict=True):
            more = _tokens([whole]) - _tokens([stub])
            if fits := more <= left and _images([whole]) <= images:
                left, images = left - more, images - _images([whole])
            results.append(whole if fits else stub)
        is_bare = before == [{"role": "user", "content": [*self.opening, *self.notes]}] and calls == _seen(said)
        kept: list[Message] = [{"role": "assistant", "content": calls}, {"role": "user", "content": results}]
        return [] if is_bare else [*before, said], kept

    def _begin(self, messages: Iterable[Message]) -> None:
        self.messages.clear()
        self._tokens, self._images = self._fixed, 0
        for message in messages:
            self.add(message["role"], message["content"])


def _seen(message: Message) -> list[Block]:
    return [block for block in message["content"] if "thinking" not in block["type"]]


def _stub(result: Block, no_room: str) -> Block:
    text = "\n".join(block["text"] for block in result["content"] if "text" in block)
    stub = {**result, "content": [{"type": "text", "text": f"{text[:_STUB]}\n{no_room}"}]}
    return min(result, stub, key=lambda one: _tokens([one]))


def _images(blocks: Sequence[Block]) -> int:
    return sum(_images(one["content"]) if one["type"] == "tool_result" else one["type"] == "image" for one in blocks)


def _tokens(blocks: Sequence[Block]) -> int:
    return characters(blocks) // CHARACTERS_PER_TOKEN + _IMAGE_TOKENS * _images(blocks) + 10 * len(blocks)


def unbound(blocks: Sequence[Block]) -> list[Block]:
    """An assistant's words and calls, without what ties them to one request: thinking, searches and citations."""
    kept = (one for one in blocks if one["type"] == "tool_use" or (one["type"] == "text" and one["text"].strip()))
    return [{key: value for key, value in one.items() if key != "citations"} for one in kept]


def recall(lines: Iterable[Line], library: Library) -> list[Message]:
    """A journal's conversation, however it ended, in a form that any prompt, tools and model can go on from."""
    history, owed, results = History(None, 0), list[str](), dict[str, Block]()
    lost = {"type": "tool_result", "content": [{"type": "text", "text": library.message("tool_interrupted")}]}

    def settle() -> None:
        history.add("user", [results.pop(one, {**lost, "tool_use_id": one, "is_error": True}) for one in owed])
        owed.clear()

    for line, following in pairwise([*lines, {"kind": "end"}]):
        if line.get("stop") == "max_tokens" and following["kind"] == "reply":  # it was asked for again
            continue
        if line["kind"] == "opening":
            history.open(line["content"], line.get("earlier", ()), 0)
        elif line["kind"] == "reply":
            settle()
            history.add("assistant", blocks := unbound(line["blocks"]))
            owed += [block["id"] for block in blocks if block["type"] == "tool_use"]
        elif line["kind"] == "result":
            results[line["result"]["tool_use_id"]] = line["result"]
        elif line["kind"] == "summary":
            settle()
            history.go_on_from(line["notes"], line["kept"])
    settle()
    return history.messages


def without_images(message: Message) -> Message:
    def bare(result: Block) -> Block:
        return {**result, "content": [block for block in result["content"] if block["type"] != "image"]}

    blocks = [bare(block) if block["type"] == "tool_result" else block for block in message["content"]]
    return {"role": message["role"], "content": blocks}
