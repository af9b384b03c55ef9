"""The `run` check: a shell command over a step's files."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from onetask.checks.kinds import Check
from onetask.checks.missing import Attempt
from onetask.errors import BadInput, OnetaskError, Problem
from onetask.project import limits
from onetask.project.paths import inside, matches, walk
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
    asked: str = "",
    is_written: Callable[[str], bool] = lambda path: True,
) -> list[Problem]:
    """Returns the checks' failures. Raises if one lacks its program.

    `asked` is what the writer was told, and `is_written` tells its files from others that lie under `writes`.
    """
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
            attempt = Attempt(written, folder, writes, asked, partial(_texts, folder, writes, is_written))
            if lack := attempt.lack(code, output):
                raise BadInput(f"A check on {blamed} cannot run: {lack}, or mend the command. Then run again.")
            require_sandbox_made(code, output, f"a check on {blamed}")
            if code != 0 and (secret := next((one for one in running.area.hidden if _is_denied(one, output)), None)):
                _tell_of_secret(os.path.relpath(secret, folder), written, warn)
            elif code != 0 and _KEPT_OUT.search(output):
                message = "the sandbox may have kept it from writing an approved file, or outside its step's files"
                warn(Problem("a check", None, message, _SEE))
            if code != 0:
                ending = f"ran past {limits.COMMAND_SECONDS} seconds" if code is None else f"exited with {code}"
                said = output.strip().replace(f"{folder}/", "").replace(str(folder.parents[1]), "../..")
                found.append(Problem(blamed, None, f"the command `{written}` {ending}", said))
    return found


def _is_denied(hidden: Path, output: str) -> bool:
    name = re.escape(hidden.name)
    return bool(re.search(rf"(?i){name}\b.*(denied|not permitted)|(denied|not permitted).*{name}\b", output))


def _tell_of_secret(path: str, command: str, warn: Callable[[Problem], None]) -> None:
    """A check has failed, and its output names a hidden file. If its command does too, no writer could mend that."""
    message = "a check that failed names it, and the sandbox hides it, since it may hold secrets"
    problem = Problem(path, None, message, "To show it, add --allow-secrets.")
    if re.search(rf"(?<![\w.]){re.escape(Path(path).name)}(?![\w.])", command):
        raise BadInput(problem)
    warn(problem)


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


def _texts(root: Path, writes: Sequence[str], is_written: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """Yields the path and text of each file that the writer wrote."""
    for path in walk(root, hidden=True):
        is_declared = any(matches(one, path) for one in writes) and not re.search(r"(^|/)(node_modules|\.git)/", path)
        file = inside(root, path) if is_declared and is_written(path) else None
        if file and file.is_file() and file.stat().st_size <= limits.FILE_BYTES:
            yield path, file.read_text(encoding="utf-8", errors="replace")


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
