"""Sorting a cloud's refusals, and keeping its keys out of them."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from onetask.models.clouds.cloud import Access, Cloud
from onetask.models.faults import STATUS_OF_TYPE, Provider

_SECRETS = ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK")
# AWS names its errors, in a stream or in a header, and the status that it gives these would mislead.
_STATUS_OF_AWS_ERROR = {
    "throttlingexception": 429,
    "servicequotaexceededexception": 429,
    "validationexception": 400,
    "modeltimeoutexception": 408,
    "modelerrorexception": 500,
    "modelstreamerrorexception": 500,
    "serviceunavailableexception": 503,
}
_MONEY = re.compile(r"BILLING_DISABLED|requires billing|INVALID_PAYMENT_INSTRUMENT")
_TOO_LONG = re.compile(r"input is too long|too many total text bytes|payload size exceeds", re.I)
_NO_MODEL = re.compile(
    r"model identifier is invalid|on-demand throughput|not servable in region|DeploymentNotFound|unknown_model", re.I
)


def cloud_fault(
    cloud: Cloud, status: int, body: Any, headers: Mapping[str, str], model: str, scrub: Callable[[str], str]
) -> Exception:
    """Each cloud wraps an error in its own way. This one is put as Anthropic would put it, and sorted as that."""
    body = body[0] if isinstance(body, list) and body else body  # Google's, for a stream
    error = body.get("error", body) if isinstance(body, dict) else body
    details = {key.lower(): value for key, value in error.items()} if isinstance(error, dict) else {"message": error}
    kind, whole = str(headers.get("x-amzn-errortype") or details.get("type") or "").partition(":")[0], json.dumps(body)
    said = scrub(str(details.get("message") or kind or details.get("code") or ""))
    if status < 300 and str(code := details.get("code")).isdecimal():
        status = int(str(code))
    status = _STATUS_OF_AWS_ERROR.get(kind.lower(), STATUS_OF_TYPE.get(kind, 500) if status < 300 else status)
    if _MONEY.search(whole):
        status = 402
    elif status == 400:
        status = 404 if _NO_MODEL.search(whole) else 413 if _TOO_LONG.search(said) else 400
    billing = "See to the billing of the cloud's account."
    provider = Provider(cloud.name, cloud.prefix, billing, cloud.check_rights, cloud.check_model)
    return provider.fault(status, {"message": said, "type": kind, "code": details.get("code")}, headers, model, None)


def scrubber(access: Access | None) -> Callable[[str], str]:
    """A cloud may quote the request that it refuses, as AWS does the session token of a wrong signature."""
    secrets = [*map(os.environ.get, _SECRETS), *((access.token, access.key) if access else ())]
    pattern = "|".join(re.escape(one) for one in sorted(filter(None, secrets), key=len, reverse=True) if len(one) > 7)
    return lambda text: re.sub(pattern, "[key]", text) if pattern else text
