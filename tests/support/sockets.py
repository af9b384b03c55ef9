"""Sends this process's model calls over a real socket, so that a script can block while other calls go on."""

from contextlib import contextmanager

import pytest

from support.standin import serving


@contextmanager
def over_a_socket(home, answer=None):
    home.router.stop()
    with serving(answer or home.answer) as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANTHROPIC_BASE_URL", url)
        yield
