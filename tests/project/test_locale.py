"""Under a locale that cannot spell a file's name, the error says so, and nothing is paid for."""

import os
import subprocess
import sys

import pytest

from support.finished import run_once
from support.home import FLOW

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
SCRIPT = r"""
import asyncio, pathlib, sys
from onetask import OnetaskError, Workspace
from onetask.cli import execute
from onetask.project.content import Content
from onetask.project.paths import resolve_inside

assert sys.getfilesystemencoding() == "ascii"
assert execute(["run", "guide"]) == 0
for command in (
    ["status"],
    ["batch", "guide", "list.csv"],
    ["run", "accented", "Knots."],
    ["run", "guide", "--workspace", "with-a-source"],
):
    assert execute(command) == 1, command
for attempt in (
    lambda: Workspace("caf\xe9").status(),
    lambda: asyncio.run(Workspace("guide").run(sources=[Content("sources/n\u0153ud.md", b"A knot.")])),
    lambda: resolve_inside(pathlib.Path.cwd(), "caf\xe9.md"),  # as for a path that an agent gives a tool
):
    try:
        attempt()
    except OnetaskError as error:
        print(error, file=sys.stderr)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always use UTF-8 for names")
def test_plain_names_work_under_ascii_and_any_other_is_refused_with_the_cause(home):
    run_once(home)
    home.write("workspaces/café/brief.md", "Knots.")
    home.write("list.csv", "title,brief\nThé,On tea.\n")
    home.write("prompts/workflows/accented.yaml", home.read(FLOW).replace("pages/", "pagés/"))
    home.write("workspaces/with-a-source/brief.md", "Knots.")
    home.write("workspaces/with-a-source/sources/nœud.md", "A knot.")
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml, sources/]")
    ended = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=os.environ | ASCII, capture_output=True, text=True, check=False
    )
    assert ended.returncode == 0, ended.stderr
    assert ended.stderr.count("the locale's encoding is ascii. Set PYTHONUTF8=1") == 7, ended.stderr
