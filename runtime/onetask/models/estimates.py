"""What a request may cost, before it is sent."""

from __future__ import annotations

from collections.abc import Sequence

from onetask.models.budget import Estimate
from onetask.models.catalog import Model
from onetask.models.protocol import CHARACTERS_PER_TOKEN, Block, Request, Usage, characters

FIRST_REPLY_TOKENS = 2_000  # the guess until the model has replied once
_IMAGE_TOKENS = 1_600


class Estimator:
    """Input is priced as if nothing were cached. A reply is taken to be as long as that model's longest so far."""

    def __init__(self) -> None:
        self._longest: dict[str, int] = {}

    def estimate(self, model: Model, request: Request) -> Estimate:
        """`model` has the price at which the call will be counted."""
        tokens_in = request.counted_tokens or request.fixed_characters // CHARACTERS_PER_TOKEN + sum(
            _tokens(message["content"]) for message in request.messages
        )
        likely = self._longest.get(model.id, FIRST_REPLY_TOKENS)

        def usd(tokens_out: int) -> float:
            return model.priced(Usage(tokens_in, min(tokens_out, request.max_tokens))).usd or 0

        return Estimate(usd(likely), usd(request.max_tokens))

    def note(self, model: Model, usage: Usage) -> None:
        self._longest[model.id] = max(self._longest.get(model.id, 0), usage.output_tokens)


def _tokens(blocks: Sequence[Block]) -> int:
    """Text is measured in bytes, since a letter of most other scripts takes more tokens than a Latin one."""
    tokens = 0
    for block in blocks:
        if block["type"] == "image":
            tokens += _IMAGE_TOKENS
        elif not (text := block.get("text", "")).isascii():
            tokens += len(text.encode(errors="replace")) // CHARACTERS_PER_TOKEN
        else:
            tokens += characters([block]) // CHARACTERS_PER_TOKEN
    return tokens
