import pytest

from support.standin import serving


@pytest.fixture
def link(home):
    """The address of a real `agents serve`, whose runs are answered by the scripted model."""
    with serving(home.answer) as url:
        yield home.start(url, "serve").stdout.readline().decode().strip()
        home.processes[0].terminate()
        assert home.processes[0].wait() == 0
