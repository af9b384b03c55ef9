"""Model calls over a real socket: from this process, so that a script can block, or from a command in another."""

from contextlib import contextmanager

import pytest

from support.standin import serving


@contextmanager
def over_a_socket(home, answer=None):
    home.router.stop()
    with serving(answer or home.answer) as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANTHROPIC_BASE_URL", url)
        yield


@contextmanager
def in_a_process(home, *arguments, **streams):
    """Yields the command's process. Its model is not Claude, whose SDK takes most of a short command to load."""
    with serving(home.answer) as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        yield home.start(url, *arguments, "--model", "openai:any", **streams)
