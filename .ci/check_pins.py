"""Checks that constraints.txt is complete, and can be installed from wheels alone, on each Python and platform."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHONS = ("3.11.0", "3.11.5", "3.12.0", "3.13.0", "3.14.0", "3.15.0")  # some pins change at 3.11.5
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
OLDEST_MACOS = "13.0"


def problem_on(python: str, platform: str) -> str | None:
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--all-extras", "-c", "constraints.txt"]
    command += ["--python-version", python, "--python-platform", platform, "--only-binary", ":all:"]
    command += ["--quiet", "--no-annotate", "--no-header"]
    environment = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    resolved = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    if resolved.returncode:
        return f"Python {python} on {platform}: {resolved.stderr.strip()}"
    if unpinned := set(resolved.stdout.split()) - set((ROOT / "constraints.txt").read_text().split()):
        return f"Python {python} on {platform}: no pin for {', '.join(sorted(unpinned))}. Run: make pins"
    return None


if __name__ == "__main__":
    with ThreadPoolExecutor(len(PLATFORMS)) as threads:
        problems = list(threads.map(lambda target: problem_on(*target), product(PYTHONS, PLATFORMS)))
    sys.exit("\n".join(filter(None, problems)) or None)
