"""The installed wheel on Windows' own Python, under Wine. That shows paths, open files and processes, but is no PC."""

import json
import os
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from filelock import FileLock
from lxml import html

from support import course
from support.home import P1_FILE, REPOSITORY, by_results, processes_with, wait_until
from support.standin import serving
from support.wire import use

TOOL = REPOSITORY.parent / "shared/tools/windows"
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not TOOL.exists(), reason="there is no ../shared/tools/windows")]

HOLD_OPEN = "import sys; files = [open(one) for one in sys.argv[1:]]; print('open', flush=True); sys.stdin.read()"
# Wine has no console here, so `agents` gives itself Ctrl-Break once the file `break` exists.
AGENTS_UNTIL_BREAK = """\
import os, signal, threading, time
from onetask.cli import main

def press():
    while not os.path.exists("break"):
        time.sleep(0.05)
    signal.raise_signal(signal.SIGBREAK)

threading.Thread(target=press, daemon=True).start()
main()
"""
# It leaves a child running, whose command line has its first argument.
SERVER = """\
import subprocess, sys
from mcp.server.mcpserver import MCPServer

subprocess.Popen([sys.executable, "-c", "import time; time.sleep(400)", sys.argv[1]], stdin=subprocess.DEVNULL)
server = MCPServer("echo", log_level="ERROR")
server.tool(name="arguments")(lambda: " | ".join(sys.argv[2:]))
server.run()
"""
STOP_A_PARENT = """\
import _winapi, asyncio, os, sys
from onetask.sandbox.process import ChildProcess

sleeper = [sys.executable, "-c", "import time; time.sleep(30)"]
parent = f"import subprocess; child = subprocess.Popen({sleeper}); print(child.pid, flush=True); child.wait()"
command = ChildProcess([sys.executable, "-c", parent], os.environ)
child = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(asyncio.run(command.first_output())))
command.stop()
print("The child has ended:", _winapi.WaitForSingleObject(child, 10_000) == _winapi.WAIT_OBJECT_0)
"""


class Windows:
    """Starts Windows' Python in the current folder."""

    def __init__(self, folder):
        self.folder = folder

    def start(self, *arguments, url="http://127.0.0.1:9"):
        env = {**os.environ, "ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "any"}
        env.pop("PYTHONPATH", None)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([TOOL, "python", self.folder, *arguments], env=env, encoding="utf-8", **pipes)

    def agents(self, *arguments, exits=0, **model):
        return ended(self.start("-m", "onetask", *arguments, **model), exits)

    @contextmanager
    def holding_open(self, *paths):
        """Word opens a file in the same way: others may read it, but not replace, move or delete it."""
        with self.start("-c", HOLD_OPEN, *paths) as holder:
            assert holder.stdout.readline() == "open\n"
            yield


def ended(process, exits):
    output = "".join(process.communicate(timeout=300))
    assert process.returncode == exits, output
    return output


def on_drive(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "windows"  # one for all workers
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "ready").exists():
            build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
            subprocess.run(build, cwd=REPOSITORY, check=True)
            [wheel] = folder.glob("*.whl")
            subprocess.run([TOOL, "setup", folder, "-c", REPOSITORY / "constraints.txt", f"{wheel}[web]"], check=True)
            (folder / "ready").touch()
    # Wine's own services keep the pipes of its first process open for as long as any other runs, so this is the first.
    first = Windows(folder).start("-c", HOLD_OPEN)
    first.stdout.readline()
    yield Windows(folder)
    first.stdin.close()


@contextmanager
def never_answering(answer):
    """Yields the address of a model that answers nothing until the block ends, and an event for its first call."""
    was_called, may_answer = threading.Event(), threading.Event()

    def script(asked):
        was_called.set()
        may_answer.wait()
        return answer(asked)

    with serving(script) as url:
        try:
            yield url, was_called
        finally:
            may_answer.set()


def load(address, **form):
    origin = {"Origin": f"http://{urlsplit(address).netloc}"}
    request = Request(address, urlencode(form).encode() or None, origin)
    with build_opener(ProxyHandler({})).open(request, timeout=120) as reply:
        return html.fromstring(reply.read(), base_url=reply.url)


def press(page, action):
    form = page.xpath("//form[.//button[@name='do'][@value=$action]]", action=action)[0]
    return load(form.action or page.base_url, **dict(form.form_values()), do=action)


def test_a_course_is_made_and_exported_and_then_run_and_stopped_on_the_page(windows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert 'agents -C "Мои курсы" run course' in windows.agents("init", "Мои курсы")
    monkeypatch.chdir(project := tmp_path / "Мои курсы")
    with serving(course.sound) as url:
        assert "Next: agents run course --milestone m4" in windows.agents("run", "course", "--milestone", "m3", url=url)
    assert len(list(project.glob("workspaces/course/units/*/*"))) == 6

    windows.agents("export", ".\\workspaces\\course\\")
    book = project / "exports/course/course-teacher.docx"
    assert course.WORDS.encode() in zipfile.ZipFile(book).read("word/document.xml")
    assert {path.read_bytes()[:5] for path in project.glob("exports/course/*-pdf/*")} == {b"%PDF-"}
    book.write_bytes(b"My own changes.")
    with windows.holding_open(book):
        refusal = windows.agents("export", "--format", "docx", exits=1)
    assert "exports/course/course-teacher.docx is open in another program" in refusal
    assert book.read_bytes() == b"My own changes."

    with never_answering(course.sound) as (url, was_called):
        server = windows.start("-c", AGENTS_UNTIL_BREAK, "serve", "--no-open", url=url)
        try:
            address = server.stdout.readline().strip() + "w/course/"
            page = load(address)
            assert "Shadows" in page.text_content()
            press(page, "run")
            assert was_called.wait(120)
            page, began = load(address), time.monotonic()
            assert press(page, "stop").xpath("//button[@value='run']")
            assert time.monotonic() - began < 15, "it was killed, and did not stop by itself"
        finally:
            (project / "break").touch()
        assert "Traceback" not in ended(server, 0)


def test_a_reply_for_a_file_that_word_has_open_is_kept_and_renaming_loses_nothing(windows, home):
    home.run()
    home.agents("comment", P1_FILE, "-m", "Shorter.")
    with serving(home.answer) as url:
        with windows.holding_open(P1_FILE):
            refusal = windows.agents("run", "guide", url=url, exits=1)
        assert f"{P1_FILE} is open in another program, such as Word" in refusal and "Close it" in refusal
        assert "Version 1" in home.read(P1_FILE) and not list(home.root.rglob("*.tmp"))
        windows.agents("run", "guide", url=url)
    assert "Version 2" in home.read(P1_FILE) and len(home.asked("scribe p1")) == 2
    windows.agents("rename", "guide", "my guide")
    (home.root / "workspaces/my guide").rename(home.root / "workspaces/My Guide")  # the same name, on Windows
    assert "Made nothing new" in windows.agents("run", "guide", "--workspace", "My Guide", "--patience", "0")


@pytest.mark.parametrize("key", ["SIGBREAK", "SIGINT"])
def test_ctrl_break_and_ctrl_c_stop_a_run_in_good_order(windows, home, key):
    with never_answering(home.answer) as (url, was_called):
        run = windows.start("-c", AGENTS_UNTIL_BREAK.replace("SIGBREAK", key), "run", "guide", url=url)
        was_called.wait(120)
        home.write("break", "")
        assert "Interrupted. Nothing is lost" in ended(run, 130) and was_called.is_set()


def test_npx_starts_an_mcp_server_and_all_of_it_ends_with_the_run(windows, home, tmp_path):
    (programs := tmp_path / "Program Files").mkdir()
    (programs / "server.py").write_text(SERVER)
    (programs / "npx").write_text("#!/bin/sh\n")  # as Node installs it, for Git's bash
    (programs / "npx.cmd").write_text(f'@"{on_drive(windows.folder)}\\python\\python.exe" "%~dp0server.py" %*\r\n')
    home.write("npx.cmd", "@echo A project's own file is never taken for the program.\r\n")
    mark = f"child-{os.urandom(4).hex()}"
    server = {"command": "npx", "args": [mark, "-y", "two words", "a=1&b=2"], "env": {"PATH": on_drive(programs)}}
    home.write(".mcp.json", json.dumps({"mcpServers": {"echo": server}}))
    home.write("prompts/doer.md", "---\ntools: mcp__echo\n---\nROLE=doer")
    home.scripts["doer"] = by_results(use("mcp__echo__arguments"))
    with serving(home.answer) as url:
        windows.agents("invoke", "doer", "Go.", "--trust", url=url)
    assert home.asked("doer")[-1].outcomes == ["-y | two words | a=1&b=2"]
    wait_until(lambda: not processes_with(mark))


def test_a_commands_children_end_when_it_is_stopped(windows):
    assert "The child has ended: True" in ended(windows.start("-c", STOP_A_PARENT), 0)
