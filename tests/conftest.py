import gc
import os
import signal
import socket

import pytest
import respx
from hypothesis import settings

from onetask.library import copies
from onetask.models import budget, gateway
from onetask.project import Project
from support import course, stored
from support.evals import Lab
from support.home import FLOW, KEY, REPOSITORY, Home, by_results
from support.improve import Shop
from support.study import Field
from support.wire import Httpcore2Mocker, mount

_MADE = {}
gc.set_threshold(15_000)  # as `agents` sets it
# A background job ignores Ctrl-C, and the commands under test would inherit that.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)
# Neither a test nor a process that it starts may reach the user's keyring, or open their browser.
os.environ.update(PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring", BROWSER="true")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """Many tests wait for a process or a server, so one more worker keeps every core busy."""
    return os.cpu_count() + 1


def pytest_collection_modifyitems(items):
    """Starts the longest test first, so that a parallel run does not end by waiting for it alone."""
    items.sort(key=lambda item: item.get_closest_marker("longest") is None)
    gc.freeze()  # what has been imported lasts to the end, and need not be searched for garbage again and again


@pytest.fixture(autouse=True)
def no_live_model(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "OTEL_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")


@pytest.fixture
def home(tmp_path, monkeypatch):
    made = Home(tmp_path / "project")
    monkeypatch.chdir(made.root)
    for name, value in {"HOME": tmp_path, "XDG_CACHE_HOME": tmp_path / "cache", "ONETASK_AUTHOR": "ana"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr(os, "fsync", lambda file: None)  # no test cuts the power, and commands in processes still sync
    monkeypatch.setattr(gateway, "_BACKOFF", lambda state: 0.01)
    monkeypatch.setattr(budget, "FIRST_REPLY_TOKENS", 100)  # as long as each of the scripted model's
    with respx.mock(using=Httpcore2Mocker.name, assert_all_called=False) as made.router:
        mount(made.router, made.answer)
        yield made
    for process in made.processes:
        process.kill()
        process.communicate()


@pytest.fixture
def made(home):
    """A scripted course, at its sign-off. It is run once in each process, and copied."""
    home.scripts[""] = course.sound
    if not _MADE:
        home.write("workspaces/course/brief.md", (REPOSITORY / "workspaces/course/brief.md").read_text())
        home.agents("run", "course", exits=3)
        _MADE.update(
            {path.relative_to(home.root): path.read_bytes() for path in home.root.rglob("*") if path.is_file()}
        )
    for path, raw in _MADE.items():
        home.write(path, raw)
    return home


@pytest.fixture
def example(home):
    """The example as it is shipped. A test that needs its exact words or verdicts takes `stored_example`."""
    copies.copy_example(Project(home.root))
    return home


@pytest.fixture
def stored_example(home):
    stored.copy_example(home.root)
    return home


@pytest.fixture
def lab(home):
    return Lab(home)


@pytest.fixture
def shop(lab):
    return Shop(lab)


@pytest.fixture
def field(home):
    return Field(home)


@pytest.fixture
def browser():
    """While it lives, so does Playwright's event loop: a run must be made before it, or in another process."""
    from support.browser import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def gift_parser(tmp_path_factory):
    from support.outside import install_gift_parser

    install_gift_parser(folder := tmp_path_factory.mktemp("gift"))
    return folder


@pytest.fixture
def calls(home):
    """Has `agents invoke` make these calls in turn, and returns their results. The text of an error begins with `!`."""

    def calls(*uses, header="", flags=(), exits=0):
        home.write("prompts/doer.md", f"---\nname: doer\n{header}\n---\nROLE=doer")
        home.scripts["doer"] = by_results(*uses)
        home.agents("invoke", str(home.root / "prompts/doer.md"), "Go.", *flags, exits=exits)
        return home.asked("doer")[-1].outcomes if exits == 0 else None

    return calls


@pytest.fixture
def listener():
    """A command that succeeds only if it reaches a port outside the sandbox."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"bash -c 'echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]}'"


@pytest.fixture
def step(home):
    """Runs a one-step workflow whose agent makes these calls, and returns their results."""

    def step(*uses, writes="site/", more="", header="tools: Bash, Write", flags=(), exits=0):
        home.write("prompts/doer.md", f"---\n{header}\n---\nROLE=doer")
        home.write(FLOW, f"milestones: {{m1: [{{step: s, agent: doer, reads: brief.md, writes: {writes}, {more}}}]}}")
        home.scripts["doer"] = by_results(*uses)
        if uses:
            home.run(*flags, exits=exits)
            return home.sent[-1].outcomes if home.sent else None
        return None

    return step


@pytest.fixture
def llama_server(home, tmp_path, monkeypatch):
    """A program on PATH that notes how it was started and then idles. respx answers in its place."""
    program, noted = tmp_path / "bin/llama-server", tmp_path / "llama-server.txt"
    program.parent.mkdir()
    program.write_text(
        f'#!/bin/sh\necho "$$ $LLAMA_API_KEY ${{ANTHROPIC_API_KEY:-none}} $*" > {noted}\nexec sleep 600\n'
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    home.write("weights.gguf", "GGUF")
    return noted
