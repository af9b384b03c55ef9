"""Sorting a server's refusals by who must act."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from onetask.errors import BadInput, Stopped
from onetask.models.allowance import buckets, retry_after
from onetask.models.protocol import Filtered, NoSuchModel, SchemaRateLimit, TooLong, Transient, Unacceptable

_MONEY = re.compile(
    r"spend_limit_reached|reached your specified|credit balance is too low|billing_error|insufficient_quota", re.I
)
_TOO_LONG = re.compile(r"prompt is too long|context.(length|size|window|limit)|maximum model length", re.I)
_FILTERED = re.compile(
    r"content.(filter|policy|management policy)|ResponsibleAIPolicyViolation|was flagged|Content Exists Risk", re.I
)
_BAD_KEY = re.compile(
    r"API.key.(not.valid|invalid|expired)|pass a valid API key", re.I
)  # Gemini gives these status 400
_SET_UP = re.compile(r"requires --|is not supported|does not support", re.I)  # llama.cpp gives these status 500
# An error inside a stream arrives under status 200, so its type stands in for the status.
STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


@dataclass(frozen=True)
class Provider:
    name: str
    prefix: str  # of its variables
    billing: str
    check_key: str = ""  # these two, where its variables alone would not say how to mend it
    check_model: str = ""

    def fault(self, status: int, body: Any, headers: Mapping[str, str], model: str, key: str | None) -> Exception:
        """Returns the exception for an error in a response, or in its stream."""
        details = _details(body)
        said = _message(details)
        said = (said.replace(key, "[key]") if key and len(key) > 7 else said)[:500]
        if status < 500 and _FILTERED.search(f"{said} {details.get('code')} {details.get('type')}"):
            return Filtered(said)
        if status < 300:
            code = details.get("code")
            status = code if isinstance(code, int) else STATUS_OF_TYPE.get(str(details.get("type")), 500)
        if "schema_compilation_rate_limit" in str(body):
            return SchemaRateLimit(f"{status} {said}", status, retry_after(headers))
        if status == 402 or _MONEY.search(str(body)):
            return Stopped("billing", f"{self.name} refused for want of credit: {said}. {self.billing}")
        if status in (401, 403) or _BAD_KEY.search(said):
            hint = self.check_key or f"Check {self.prefix}_API_KEY."
            return BadInput(f"{self.name} did not accept the credentials: {said}. {hint}")
        if status == 413 or (status == 400 and _TOO_LONG.search(str(body))):
            sizes = re.search(r"(\d+) tokens > (\d+)", said)
            return TooLong(said, int(sizes[1]) / max(int(sizes[2]), 1), int(sizes[2])) if sizes else TooLong(said)
        if status in (408, 409, 429) or (status >= 500 and not _SET_UP.search(said)):
            return Transient(f"{status} {said}", status, retry_after(headers), buckets(headers))
        if status == 404:
            hint = self.check_model or f"Check the name, and {self.prefix}_BASE_URL."
            return NoSuchModel(f"{self.name} has no model '{model}': {said}. {hint}")
        return Unacceptable(
            f"{self.name} refused the request ({status}): {said}. Mend the prompt, or try another model.", said
        )


def _details(body: Any) -> dict[str, Any]:
    body = body[0] if isinstance(body, list) and body else body  # Google's errors are a list
    error = body.get("error", body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error}


def _message(details: dict[str, Any]) -> str:
    """Returns an error's message on one line. OpenRouter's has the error of the provider behind it in `metadata`."""
    said = details.get("message") or details.get("detail") or details.get("type") or "no reason given"
    said = " ".join(str(said).split()).rstrip(".")
    if isinstance(metadata := details.get("metadata"), dict) and (raw := metadata.get("raw")):
        return f"{said}: {_message(_details(json_or_text(raw) if isinstance(raw, str) else raw))}"
    return said


def json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
