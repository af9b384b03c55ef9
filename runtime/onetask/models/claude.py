"""Claude on Anthropic's own API, through the anthropic SDK."""

from __future__ import annotations

import os
from typing import Any

import anthropic

from onetask.errors import BadInput
from onetask.models.claude_stream import encode, streamed
from onetask.models.faults import Adjustments, Provider
from onetask.models.protocol import Attempt, Reply, Request, Transient


class Claude:
    def __init__(self, endpoint: str | None = None) -> None:
        billing = "Add credit or raise the limit in the Claude Console."
        self._provider = Provider("Anthropic", endpoint or "ANTHROPIC", billing)
        self._adjustments = Adjustments()
        try:  # the gateway is the only layer that retries
            self._client = anthropic.AsyncAnthropic(max_retries=0, **(_apart(endpoint) if endpoint else {}))
        except anthropic.AnthropicError as error:
            raise _no_credentials(error) from error

    async def send(self, request: Request, attempt: Attempt) -> Reply:
        return await self._adjustments.send(request, lambda adjusted: self._read(adjusted, attempt))

    async def close(self) -> None:
        await self._client.close()

    async def _read(self, request: Request, attempt: Attempt) -> Reply:
        try:
            return await streamed(self._client, attempt, content=encode(request))
        except anthropic.APIStatusError as error:
            key = self._client.api_key or self._client.auth_token
            status, headers = error.status_code, error.response.headers
            raise self._provider.fault(status, error.body, headers, request.model, key) from error
        except anthropic.APIConnectionError as error:
            raise Transient(
                f"the connection to Anthropic failed ({type(error.__cause__ or error).__name__})"
            ) from error
        except (anthropic.AnthropicError, TypeError, ValueError, LookupError, AttributeError) as error:
            if isinstance(error, anthropic.AnthropicError) or "authentication" in str(error):
                raise _no_credentials(error) from error
            raise Transient("the reply was garbled") from error


def _apart(endpoint: str) -> dict[str, Any]:
    """The SDK would add the headers that are meant for the usual endpoint, and they may hold its key."""
    key, lines = os.environ[f"{endpoint}_API_KEY"], os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in lines if ":" in line]
    headers = {name: f"Bearer {key}" if name.lower() == "authorization" else anthropic.omit for name in names}
    return {"base_url": os.environ[f"{endpoint}_BASE_URL"], "api_key": key, "default_headers": headers}


def _no_credentials(error: Exception) -> BadInput:
    return BadInput(f"The anthropic SDK cannot sign in: {str(error).rstrip('.')}. Set ANTHROPIC_API_KEY.")
