"""A `run` check whose program is missing stops the run, and uses up none of the writer's attempts."""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from onetask.apps.boot import booting
from onetask.checks import Check
from onetask.checks.command import command_problems
from onetask.errors import BadInput
from onetask.sandbox import Area, Consent
from onetask.tools.scope import Scope
from support.home import bash
from support.wire import Say

needs_make, needs_npm = (pytest.mark.skipif(not shutil.which(one), reason=f"needs {one}") for one in ("make", "npm"))


@pytest.fixture(autouse=True)
def this_python(monkeypatch):
    """The `python3` on PATH may be a version manager's script, which is many times slower to start."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).resolve().parent}{os.pathsep}{os.environ['PATH']}")


def run_check(home, command, writes, asked="", not_written=()):
    """Runs one check over the workspace as it stands, and returns its failures."""
    folder = (home.root / "workspaces/guide").resolve()
    checks, area = [Check("run", [command])], Area(folder, home.root.resolve())

    def is_written(path):
        return path not in not_written

    return asyncio.run(command_problems(checks, [writes], Scope(folder), area, Consent(), print, asked, is_written))


def checked(command):
    return f"attempts: 2, checks: [run: {json.dumps(command)}]"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("cd site && nolint .", "nolint"),
        ("cat site/a.md | nolint", "nolint"),
        ("nolint site | tail -1", "nolint"),
        ("nolint site; true", "nolint"),
        ("! nolint site", "nolint"),
        ("nolint site || exit 1", "nolint"),
        ("cd site && A=1 nolint . >/dev/null 2>&1", "nolint"),
        ("env A=1 nolint", "nolint"),
        ("timeout 5 nolint", "nolint"),
        ("ls site | xargs nolint", "nolint"),
        ("find site -type f -exec nolint {} +", "nolint"),
        ("bash -c 'nolint site'", "nolint"),
        ("sh ../../lint.sh", "nolint"),
        ("cd site && bash ../../../lint.sh | cat", "nolint"),
        ("sh ../../none.sh", "none.sh"),
        ("bash ../../none.sh", "none.sh"),
        ("python3 ../../none.py", "none.py"),
        ("cd site && python3 -m nolint", "nolint"),
        ("python3 -m nolint.cli", "nolint"),
        ("cd site && python3.99 -m unittest", "python3.99"),
        ("cd site && .venv/bin/nolint", "nolint"),
        ("python3 ../../starts.py site/a.md", "nolint"),
        ("cd site && python3 ../../../imports.py", "nolint"),
        pytest.param("node ../../starts.js", "nolint", marks=needs_npm),
        pytest.param("node ../../imports.js", "nolint", marks=needs_npm),
        pytest.param("node ../../imports.mjs", "nolint", marks=needs_npm),
        pytest.param("npx --no-install --offline nolint site/a.md", "nolint", marks=needs_npm),
        pytest.param("cd site && npx --offline @no/lint", "@no/lint", marks=needs_npm),
        pytest.param("make -C ../.. lint", "nolint", marks=needs_make),
        pytest.param("cd ../.. && npm test", "nolint", marks=needs_npm),
    ],
)
def test_a_missing_program_is_named(home, command, name):
    home.write("lint.sh", "nolint site\n")
    home.write("starts.py", "import subprocess\nsubprocess.run(['nolint'])\n")
    home.write("starts.js", "require('child_process').execFileSync('nolint')\n")
    home.write("imports.py", "import nolint\n")
    home.write("imports.js", "require('nolint')\n")
    home.write("imports.mjs", "import 'nolint'\n")
    home.write("Makefile", b"lint:\n\tnolint site\n")
    home.write("package.json", '{"scripts": {"test": "nolint site"}}')
    home.write("workspaces/guide/site/a.md", "Some words on nolint.")
    with pytest.raises(BadInput, match=f"cannot run.*{name}`"):
        run_check(home, command, "site/a.md")


def test_a_missing_program_stops_the_run_after_one_attempt(home, step):
    step(Say("Some words on nolint."), header="tools: []", writes="a.md", more=checked("nolint a.md"), exits=2)
    assert len(home.sent) == 1 and "cannot run" in home.err and "`nolint`" in home.err


def test_after_the_mend_the_run_goes_on_and_buys_nothing(home, step):
    step(bash("echo x > site/a"), more=checked("cd site && ../../../lint ."), exits=2)
    home.write("lint", "#!/bin/sh\n")
    assert home.run(exits=2) == [] and "executable" in home.err
    (home.root / "lint").chmod(0o755)
    assert home.run() == []


@needs_make
def test_a_persons_makefile_in_the_writers_folder_is_not_the_writers_fault(home, step):
    home.write("workspaces/guide/site/Makefile", b"test:\n\tnolint .\n")
    step(bash("echo import nolint > site/a.py"), more=checked("cd site && make test"), exits=2)
    assert len(home.sent) == 2 and "`nolint`" in home.err


@pytest.mark.parametrize(
    "command",
    [
        "site/run.sh",
        "cd site && ./run.sh",
        "cd site && sh run.sh",
        "cd site; bash run",
        "python3 site/run.py",
        "python3 -m site_tools",
        "cd site && python3 -m pkg.cli",
        "sh site/typo.sh",
        "cd site && python3 -m tally",
        "find site/absent",
        "sed -n 's/^[$] //p' site/guide.md | sh -e",
        "sh ../../follow.sh site/guide.md",
        "python3 site/imports.py",
        "python3 site/starts.py",
        "PYTHONPATH=site python3 ../../uses.py",
        "python3 site/persons_test.py",
        "cd site && python3 -c 'import answer'",
        "sh ../../count.sh",
        "bash ../../count.sh",
        "bash -c 'wc -l < absent.txt'",
        "echo 'Error: config: not found'; false",
        pytest.param("cd site && make", marks=needs_make),
        pytest.param("cd site && npm test", marks=needs_npm),
    ],
)
def test_what_the_writer_was_to_write_is_the_writers_fault(home, command):
    site = {
        "pkg/__init__.py": "#",
        "typo.sh": "ecoh",
        "site_tools.py": "#",
        "guide.md": "$ ecoh hello",
        "imports.py": "import nolib",
        "starts.py": 'import subprocess; subprocess.run(["ecoh"])',
        "persons_test.py": "import answer",
    }
    for name, text in site.items():
        home.write(f"workspaces/guide/site/{name}", f"{text}\n")
    home.write("follow.sh", """eval "$(sed -n 's/^[$] //p' "$1")"\n""")
    home.write("uses.py", "import answer\n")
    home.write("count.sh", "wc -l < absent.txt")
    [failure] = run_check(home, command, "site/", "Write a package called `tally`.", ["site/persons_test.py"])
    assert "exited with" in failure.message


def test_a_package_that_the_brief_asks_for_goes_back_to_the_writer(home, step):
    home.write("workspaces/guide/brief.md", "Write a package called `tally`.")
    step(bash("echo x > site/a"), more=checked("cd site && python3 -m tally"), exits=3)
    assert "cannot run" not in home.err and "exited with" in home.sent[-1].text


@pytest.mark.parametrize("command", ["nolint a.md || grep -q Text a.md", "printf 'sh: 1: no%s: not found' such"])
def test_a_check_that_passes_and_allows_for_the_lack_is_left_alone(step, command):
    step(Say("Text."), header="tools: []", writes="a.md", more=checked(command))


@pytest.mark.parametrize("commands", [("[ -d . ] && nonpm install", "true"), ("", 'A="b c" exec nonpm start')])
def test_an_app_whose_builder_is_missing_is_not_sent_back(tmp_path, commands):
    async def boot(build, start):
        async with booting([build], [start], Area(tmp_path, tmp_path), Consent(), has_browser=False) as found:
            return found

    with pytest.raises(BadInput, match="`nonpm` was not found"):
        asyncio.run(boot(*commands))
    (tmp_path / "build.sh").write_text("nonpm install")
    assert asyncio.run(boot("sh build.sh", "true")).failure == "build"
