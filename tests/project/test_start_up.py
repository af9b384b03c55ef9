"""A command imports only the libraries that it uses."""

import subprocess
import sys

from support.finished import run_once

HEAVY = {"anthropic", "jsonschema", "markdown_it", "rich", "tenacity"}
SCRIPT = """
import sys
from onetask.cli import execute

for command in (["status"], ["run", "guide"]):
    assert execute(command) == 0
    print("LOADED", *sys.modules)
"""


def test_a_look_at_finished_work_loads_no_heavy_library(home):
    run_once(home)
    output = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True).stdout
    by_status, by_run = ({*line.split()} for line in output.splitlines() if line.startswith("LOADED"))
    assert not by_status & {*HEAVY, "asyncio"}
    assert not by_run & HEAVY
