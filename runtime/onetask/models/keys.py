"""The key for Claude that a person gives on the page: trying it, and keeping it in the system's keyring.

A key from the keyring goes only to the client for Anthropic. It never enters the environment, from which a project's
files could name it.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from typing import TypeVar

from onetask.errors import MissingRequirement, Remedy
from onetask.models import protocol
from onetask.models.catalog import HELD_KEY, has_claude_variables, saved_key_mark
from onetask.models.faults import MONEY
from onetask.project.files import write_atomic
from onetask.sandbox.process import in_thread

T = TypeVar("T")
_ENTRY = ("onetask", "anthropic")  # the keyring's names for the service and the account
_SECONDS_TO_UNLOCK = 60  # a locked keyring asks for its password, and perhaps nobody is there
_SECONDS_TO_ANSWER = 15


class Trial(Enum):
    """What came of trying a key."""

    ACCEPTED = auto()
    UNKNOWN_KEY = auto()
    FORBIDDEN = auto()
    NO_CREDIT = auto()
    BUSY = auto()
    UNREACHED = auto()


def try_key(key: str) -> Trial:
    """List the models with this key, which costs nothing."""
    import anthropic

    http_client = anthropic.DefaultHttpxClient(verify=protocol.tls_context())
    try:
        with anthropic.Anthropic(
            api_key=key, max_retries=0, timeout=_SECONDS_TO_ANSWER, http_client=http_client
        ) as api:
            listed = api.get("/v1/models", cast_to=object)
    except anthropic.APIStatusError as error:
        if not isinstance(error.body, dict):  # a network's filter has answered in its place
            return Trial.UNREACHED
        refusals = {400: Trial.FORBIDDEN, 401: Trial.UNKNOWN_KEY, 402: Trial.NO_CREDIT, 403: Trial.FORBIDDEN}
        return Trial.NO_CREDIT if MONEY.search(str(error.body)) else refusals.get(error.status_code, Trial.BUSY)
    except (anthropic.AnthropicError, ValueError):
        return Trial.UNREACHED
    return Trial.ACCEPTED if isinstance(listed, dict) and "data" in listed else Trial.UNREACHED


def keep_key(key: str) -> None:
    """Put the key in the keyring. If there is none, hold it for this process and the runs that it starts."""
    import keyring

    def save() -> bool:
        keyring.set_password(*_ENTRY, key)
        return keyring.get_password(*_ENTRY) == key  # a keyring that is switched off drops it in silence

    os.environ[HELD_KEY] = key
    if _unless_it_fails(save):
        write_atomic(saved_key_mark(), "")
        saved_key.cache_clear()
        if not has_claude_variables():  # which would come before the keyring
            del os.environ[HELD_KEY]


def forget_key() -> bool:
    """Stop using the key that was given on the page. Return False if the keyring may still have a copy."""
    import keyring

    def delete() -> bool:
        if keyring.get_password(*_ENTRY) is not None:
            keyring.delete_password(*_ENTRY)
        return True

    os.environ.pop(HELD_KEY, None)
    saved_key.cache_clear()
    if not saved_key_mark().exists():
        return True
    saved_key_mark().unlink()
    return bool(_unless_it_fails(delete))


@cache
def saved_key() -> str:
    """Return the key in the keyring. Raises MissingRequirement if that does not hand it over."""
    import keyring

    if key := _unless_it_fails(lambda: keyring.get_password(*_ENTRY)):
        return key
    advice = "Unlock it and try again, or give the key again under Settings."
    terminal = "Unlock it, give the key again under Settings in `agents serve`, or set the variable ANTHROPIC_API_KEY."
    message = "This computer's password store did not hand over your saved key."
    raise MissingRequirement(message, remedy=Remedy("key", advice, terminal))


def _unless_it_fails(use_keyring: Callable[[], T]) -> T | None:
    with suppress(Exception):  # each system's keyring has errors of its own
        return in_thread(use_keyring).result(_SECONDS_TO_UNLOCK)
    return None
