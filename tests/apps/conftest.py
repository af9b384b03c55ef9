import pytest

from onetask.apps import boot, judge


@pytest.fixture(autouse=True)
def compiled_driver(tmp_path_factory, monkeypatch):
    """Node keeps what it has compiled of Playwright's driver, which is started anew with each browser."""
    monkeypatch.setenv("NODE_COMPILE_CACHE", str(tmp_path_factory.getbasetemp() / "node"))


@pytest.fixture
def home(home, request, monkeypatch):
    """A slow test starts Chromium for its app, so it is spared the trial before the run, and the wait for late errors.

    The quick tests here, and those that run the command in a process of its own, have the trial.
    """
    if request.node.get_closest_marker("slow"):
        monkeypatch.setattr(judge, "can_load_pages", lambda session, judges: True)
        monkeypatch.setattr(boot, "_LATE_ERROR_SECONDS", 0)
    return home
