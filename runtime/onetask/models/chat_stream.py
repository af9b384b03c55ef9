"""Building a reply from the chunks of a chat completion, with the habits of the servers that send them."""

from __future__ import annotations

import json
import re
import secrets
from dataclasses import dataclass, field, replace
from typing import Any

from onetask.models.faults import json_or_text
from onetask.models.protocol import CHARACTERS_PER_TOKEN, Block, Reply, Request, Transient, Usage

_STOPS = {
    "stop": "end_turn",
    "eos": "end_turn",
    "tool_calls": "tool_use",
    "length": "max_tokens",
    "model_length": "max_tokens",
    "content_filter": "refusal",
}
_BROKEN = (None, "error", "insufficient_system_resource")
_THINKING = re.compile(r"\A\s*<think>.*?</think>\s*", re.S)
_END_OF_THINKING = re.compile(r"</think>\s*")
_INLINE_CODE = re.compile(r"(?<!`)(``?)[^`\n]+\1(?!`)")
# The tag as a word of a sentence, in quotes, or as a line of indented code.
_MENTION = re.compile(r"""(?m)[^\s.!?] </think>(?=[ .,;:!?)]|\Z)|["'(]</think>["')]|^(?: {4}|\t)</think>""")


@dataclass
class _Call:
    id: str
    name: str = ""
    arguments: str = ""
    extra_content: dict[str, Any] = field(default_factory=dict)


class ChatStream:
    """Collects the chunks of one reply. Its reasoning becomes a thinking block, which `chat_body` sends back."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._text: list[str] = []
        self._refusal: list[str] = []
        self._reasoning: list[str] = []
        self._echo: dict[str, Any] = {}  # the fields that the server wants back with this turn
        self._calls: dict[object, _Call] = {}
        self._filters: set[str] = set()
        self._finish: str | None = None
        self._reported, self._written = Usage(), 0
        self.is_thinking = False  # these servers do not say

    @property
    def size(self) -> int:
        return self._written + bool(self._finish)

    @property
    def is_whole(self) -> bool:
        return self._finish is not None

    @property
    def usage(self) -> Usage:
        """As the server reported it, or else an estimate, so that no reply slips past a budget."""
        estimate = Usage(self._request.estimated_tokens, self._written // CHARACTERS_PER_TOKEN)
        if not self._reported.tokens:
            return estimate
        written = self._reported.output_tokens
        return replace(self._reported, output_tokens=written if self.is_whole else max(written, estimate.output_tokens))

    def take(self, chunk: Any) -> None:
        if counts := chunk.get("usage"):
            cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            read, written = counts.get("prompt_tokens") or 0, counts.get("completion_tokens") or 0
            written = max(written, (counts.get("total_tokens") or 0) - read)  # Gemini's thinking is only in the total
            self._reported = Usage(read - cached, written, cached)
        for choice in chunk.get("choices") or []:
            self._finish = choice.get("finish_reason") or self._finish
            results = choice.get("content_filter_results") or {}
            self._filters |= {name for name, one in results.items() if isinstance(one, dict) and one.get("filtered")}
            self._take_delta(choice.get("delta") or choice.get("message") or {})

    def reply(self) -> Reply:
        if self._finish in _BROKEN:
            raise Transient("the reply ended early")
        finish, _, detail = str(self._finish).partition(":")  # Gemini adds the filter's name
        stop = "refusal" if self._refusal else _STOPS.get(finish, finish)
        filters = ", ".join(sorted(self._filters)) or detail.strip()
        blocked = "the server's content filter blocked the reply" + (f" ({filters})" if filters else "")
        reason = ("".join(self._refusal) or blocked) if stop == "refusal" else ""
        text = "".join(self._text)
        blocks = [*self._thinking(), {"type": "text", "text": text if self._reasoning else _without_thinking(text)}]
        for call in self._calls.values():
            arguments = json_or_text(call.arguments or "{}")  # broken arguments become a tool error
            usable = arguments if isinstance(arguments, dict) else {}
            blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": usable})
        return Reply(blocks, "tool_use" if self._calls and stop == "end_turn" else stop, self.usage, reason=reason)

    def _take_delta(self, delta: Any) -> None:
        content = delta.get("content")
        for part in content if isinstance(content, list) else [{"type": "text", "text": content}]:
            if part["type"] == "thinking":  # Mistral's, which is itself a list of parts
                inner = part["thinking"]
                self._add(
                    self._reasoning, inner if isinstance(inner, str) else "".join(p.get("text", "") for p in inner)
                )
            else:
                self._add(self._refusal, part.get("refusal"))
                self._add(self._text, part.get("text"))
        self._add(self._refusal, delta.get("refusal"))
        self._add(self._reasoning, delta.get("reasoning_content") or delta.get("reasoning"))
        if delta.get("reasoning_content") is not None:
            self._echo["reasoning_content"] = ""  # filled in at the end
        for detail in delta.get("reasoning_details") or []:
            self._take_detail(detail)
        for piece in delta.get("tool_calls") or []:
            self._take_call(piece)

    def _add(self, pieces: list[str], text: str | None) -> None:
        if text:
            pieces.append(text)
            self._written += len(text)

    def _take_detail(self, detail: Any) -> None:
        """OpenRouter streams a reasoning text in pieces, the last with its signature, and wants it back whole."""
        details = self._echo.setdefault("reasoning_details", [])
        if details and details[-1].get("type") == detail.get("type") == "reasoning.text":
            text = (details[-1].get("text") or "") + (detail.get("text") or "")
            details[-1] |= {key: value for key, value in detail.items() if value} | {"text": text}
        else:
            details.append(detail)

    def _take_call(self, piece: Any) -> None:
        index, function = piece.get("index"), piece.get("function") or {}
        earlier = self._calls.get(index)
        if earlier and piece.get("id") not in (None, "", earlier.id):  # some servers number every call 0
            self._calls = {object() if key == index else key: call for key, call in self._calls.items()}
        call = self._calls.setdefault(index, _Call(piece.get("id") or f"call_{secrets.token_hex(6)}"))
        call.name = function.get("name") or call.name
        call.extra_content |= piece.get("extra_content") or {}
        arguments = function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call.arguments += arguments
        self._written += len(arguments)

    def _thinking(self) -> list[Block]:
        thinking = "".join(self._reasoning)
        echo = self._echo | ({"reasoning_content": thinking} if "reasoning_content" in self._echo else {})
        extra = {call.id: call.extra_content for call in self._calls.values() if call.extra_content}
        block = {"type": "thinking", "thinking": thinking, "echo": echo, "extra_content": extra}
        return [block] if thinking or echo or extra else []


def _without_thinking(text: str) -> str:
    """Removes the reasoning that starts a reply. A chat template may have written its opening tag into the prompt."""
    if tagged := _THINKING.match(text):
        return text[tagged.end() :]
    if "</think>" not in text or isinstance(json_or_text(text), dict | list):
        return text
    unquoted = text
    for quotation in (_INLINE_CODE, _MENTION):
        unquoted = quotation.sub(lambda found: "_" * len(found[0]), unquoted)
    for end in _END_OF_THINKING.finditer(unquoted):
        before, after = unquoted[: end.start()], unquoted[end.end() :]
        is_in_code = before.count("```") % 2 and after.count("```") % 2  # reasoning may leave a fence open
        if not is_in_code:
            return text if "<think>" in before else text[end.end() :]
    return text
