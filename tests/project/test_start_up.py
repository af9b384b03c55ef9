"""A command imports only the libraries that it uses."""

import subprocess
import sys


def test_a_look_at_finished_work_loads_no_heavy_library(home):
    home.run()
    script = (
        "import sys; from onetask.cli import execute;"
        "assert execute(['status']) == execute(['run', 'guide']) == 0; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"anthropic", "asyncio", "jsonschema", "markdown_it", "rich", "tenacity"} & set(loaded)
