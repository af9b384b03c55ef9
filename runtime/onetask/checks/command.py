"""The `run` check: a shell command over a step's files."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from onetask.checks.kinds import Check
from onetask.errors import BadInput, OnetaskError, Problem
from onetask.project import limits
from onetask.project.paths import matches
from onetask.sandbox import Area, Consent, system
from onetask.sandbox.process import KEPT_BYTES
from onetask.sandbox.shell import Shell
from onetask.sandbox.toolchains import SYSTEM, toolchains
from onetask.tools import Scope
from onetask.tools.running import Running

_OWN = ("/dev", "/proc")  # the sandbox has its own
_PATH = re.compile(r"""(?<![^\s'"=<(:])(?:~|\$HOME|\$\{HOME\})?/[^\s'";&|<>():]+""")
_KEPT_OUT = re.compile("Read-only file system|Permission denied|Device or resource busy")
_SEE = "To run checks with all of your own rights, add --no-sandbox."


async def command_problems(
    checks: Sequence[Check],
    writes: Sequence[str],
    scope: Scope,
    area: Area,
    consent: Consent,
    warn: Callable[[Problem], None],
) -> list[Problem]:
    found, blamed, folder = [], writes[0], area.root
    with closing(Shell(consent)) as shell:
        for check in (check for check in checks if check.kind == "run"):
            written, (line, values) = "".join(check.settings), with_values_apart(check.settings)
            area = replace(area, shown=_shown_to(line, area), has_scratch=True)
            for path in () if consent.no_sandbox else _out_of_sight(line, area):
                warn(
                    Problem(
                        path, None, "a check names it, and the sandbox hides it", f"Move it into the project. {_SEE}"
                    )
                )
            running = Running(shell, scope, area, [system.program("sh") or "/bin/sh", "-c", line], KEPT_BYTES, values)
            try:
                await running.process.wait(limits.COMMAND_SECONDS)
            finally:
                code, output, dropped = running.end()
            output = shell.with_refusals(output, warn)
            for path in (path for path in dropped if not Path(path).name.startswith(".")):
                hint = "A check changes only what its step may. For scratch files, use $TMPDIR."
                warn(Problem(path, None, "a check's change to it is not kept", hint))
            if code in (126, 127) and _lacks_its_program(written, output, writes):
                hint = "Put that program on PATH or in the project, where the sandbox shows it, or mend the command."
                raise BadInput(f"A check on {blamed} cannot run: {output.strip()}. {hint}")
            require_sandbox_made(code, output, f"a check on {blamed}")
            if code != 0 and _KEPT_OUT.search(output):
                message = "the sandbox may have kept it from writing an approved file, or outside its step's files"
                warn(Problem("a check", None, message, _SEE))
            if code != 0:
                ending = f"ran past {limits.COMMAND_SECONDS} seconds" if code is None else f"exited with {code}"
                said = output.strip().replace(f"{folder}/", "").replace(str(folder.parents[1]), "../..")
                found.append(Problem(blamed, None, f"the command `{written}` {ending}", said))
    return found


def require_sandbox_made(code: int | None, output: str, what: str) -> None:
    """That is no failure of the command's, and no writer could mend it."""
    if code == 1 and output.startswith("bwrap: "):
        raise OnetaskError(f"The sandbox for {what} could not be made: {output}. Run again.")


def _shown_to(line: str, area: Area) -> list[Path]:
    """The project, for its scripts and data. Of what is hidden there, only the folders that the command names."""
    if Path.home().resolve().is_relative_to(area.project):
        return [area.project / "prompts"]
    named = {*re.findall(r"\.[\w-]+(?=/)", line), ".venv", *([".git"] if re.search(r"\bgit\b", line) else [])}
    return sorted(one for one in area.project.iterdir() if one.name[0] != "." or (one.name in named and one.is_dir()))


def _out_of_sight(line: str, area: Area) -> list[str]:
    """Without such a file a check may fail, and it may also pass."""
    seen = [*map(Path, (*SYSTEM, *_OWN)), area.root, *area.shown, *toolchains(area.root)]
    paths = {one: Path(re.sub(r"^[^/]+", lambda _: str(Path.home()), one)) for one in _PATH.findall(line)}
    there = {one: path for one, path in paths.items() if os.path.exists(path) and path != Path("/tmp")}  # noqa: PTH110
    return [one for one, path in there.items() if not any(map(path.is_relative_to, seen))]


def _lacks_its_program(command: str, output: str, writes: Sequence[str]) -> bool:
    """Whether the shell could not start the command itself, and that is not for the step's writer to mend."""
    program = command.split()[0]
    complaint = rf"(^|: ){re.escape(program)}: (command not found|not found|Permission denied|No such file)"
    is_its_writers = "/" in program and any(matches(one, program.removeprefix("./")) for one in writes)
    return bool(re.search(complaint, output, re.M)) and not is_its_writers


def with_values_apart(pieces: Sequence[str]) -> tuple[str, dict[str, str]]:
    """Values travel in the environment, so the shell never parses them, whatever quotes surround them."""
    command, values, quote = "", {}, ""
    for index, piece in enumerate(pieces):
        if index % 2:
            name = f"ONETASK_VALUE_{index}"
            values[name] = piece
            command += {"": '"${%s}"', '"': "${%s}", "'": "'\"${%s}\"'"}[quote] % name
            continue
        command += piece
        escaped = False
        for mark in re.findall(r"""\\|["']|[^\\"']+""", piece):
            if not escaped and mark in ("'", '"') and quote in ("", mark):
                quote = "" if quote else mark
            escaped = mark == "\\" and not escaped and quote != "'"
    return command, values
