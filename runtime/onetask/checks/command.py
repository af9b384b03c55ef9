"""The `run` check, which is a shell command over a step's files.

A failure goes back to the agent that wrote the files. If the command could not even start a program, no revision would
help, so that is told apart by reading its output, and stops the run.
"""

import os
import posixpath
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from onetask import sandbox
from onetask.checks import Check
from onetask.errors import BadInput, OnetaskError, Problem, Remedy
from onetask.project import limits
from onetask.project.paths import glob_matches, resolve_inside, walk_files
from onetask.sandbox import Area, Consent
from onetask.sandbox.process import KEPT_BYTES
from onetask.sandbox.shell import Shell
from onetask.sandbox.toolchains import SYSTEM, toolchains
from onetask.tools.scope import Scope
from onetask.tools.shell import RunningCommand

_NAME = r"""['"‘`]?(?P<name>[^\n:'"‘’`]+)['"’`]?"""  # noqa: RUF001 - coreutils quotes so in UTF-8
_WHY = r"(?:(?:command )?not found|No such file or directory|Permission denied|cannot execute.*|.*bad interpreter.*)"
_NO_MODULE = "ModuleNotFoundError: No module named"
_PROGRAM_HINT = "Put it on PATH or in the project, where the sandbox shows it"
_SCRIPT_HINT = "Put it there and make it executable"
_MODULE_HINT = "Install it for the Python that the check runs"
_IMPORT_HINT = "Install it where that script can import it"
_PACKAGE_HINT = "Install it with npm in the project"
# What shells, wrappers and interpreters print, and the hint. `by` is the shell, or the script that it was running.
_ERROR_PATTERNS = (
    (rf"^(?P<by>[^\n:]+): (?:line )?\d+: (?:exec: |eval: )?(?!cannot ){_NAME}: {_WHY}$", _PROGRAM_HINT),
    (rf"^(?:\S*/)?(?:(?:ba|da|z)?sh|env|xargs|nice|g?make(?:\[\d+\])?|pyenv|rbenv): {_NAME}: {_WHY}$", _PROGRAM_HINT),
    (rf"^(?:timeout|nohup|stdbuf|time): (?:failed to run command|cannot run) {_NAME}: {_WHY}$", _PROGRAM_HINT),
    (rf"^(?:error: Failed to spawn|error: no such command|Command not found): {_NAME}$", _PROGRAM_HINT),
    (rf"^(?P<by>find): {_NAME}: {_WHY}$", _PROGRAM_HINT),
    (rf"^git: {_NAME} is not a git command", _PROGRAM_HINT),
    (rf"^\S*sh: 0: (?:cannot|Can't) open {_NAME}(?:: No such file)?$", _SCRIPT_HINT),
    (rf"^\S*python[\d.]*: can't open file {_NAME}: \[Errno 2\]", _SCRIPT_HINT),
    (rf"^Error: Cannot find module {_NAME}$(?s:.*?)requireStack: \[\]", _SCRIPT_HINT),
    (rf"^Can't open perl script {_NAME}", _SCRIPT_HINT),
    (r"^make: \*\*\* No targets specified and no (?P<name>makefile) found", _SCRIPT_HINT),
    (r"^npm \S+ enoent .*open '(?P<name>.*package\.json)'", _SCRIPT_HINT),
    (r"^\S*python[\d.]*: (?:.*\(ModuleNotFoundError: )?No module named '?(?P<name>[\w.]+)", _MODULE_HINT),
    (rf"^ +raise child_exception_type.*\n(?: .*\n)*(?P<said>\w+Error: \[Errno \d+\] {_WHY}: {_NAME})$", _PROGRAM_HINT),
    (r"^(?:<ref \*1> )?Error: spawn(?:Sync)? (?P<name>\S+) ENOENT$", _PROGRAM_HINT),
    (rf'^  File "(?P<by>.+\.py)".*\n(?:    .*\n)*(?P<said>{_NO_MODULE} {_NAME})$', _IMPORT_HINT),
    (rf"^Error: Cannot find module (?!'[./]){_NAME}\nRequire stack:\n- (?P<by>.+)", _IMPORT_HINT),
    (rf"^Error \[ERR_MODULE_NOT_FOUND\]: Cannot find package {_NAME} imported from (?P<by>.+)", _IMPORT_HINT),
    (r"^npm \S+ request to \S+/(?P<name>[^/\s]+) failed", _PACKAGE_HINT),
    (r'^npm \S+ npx canceled due to missing packages.*\["(?P<name>@?[^@"]+)', _PACKAGE_HINT),
)
_RECIPES = ("Makefile", "makefile", "GNUmakefile", "package.json")  # a command runs these without naming them
_INSTALLED = re.compile(r"^/|^\.\./|(^|/)(\.?venv|node_modules)/")  # outside the workspace, or made by an installer
_BUILT_IN = r"cd|set|export|unset|exit|if|then|else|fi|for|do|done|while|until|case|esac|\."  # the shell's own words


@dataclass(frozen=True)
class _Diagnosis:
    """Tells whether a check failed for want of a program, or through the fault of the step's agent."""

    command: str
    root: Path
    writes: Sequence[str]
    asked: str  # what the writer was told
    is_written: Callable[[str], bool]  # tells the writer's files from others that lie under `writes`

    def missing(self, code: int | None, output: str) -> str | None:
        """Returns a sentence that says what is missing and what to do, or None if the failure is the agent's.

        The exit code cannot decide this, since a pipe, a `;` or `make` puts another code in its place.
        """
        errors = _find_errors(output)
        for found, hint in errors:
            name, by = unquote(found["name"]).removeprefix(f"{self.root}/"), found.groupdict().get("by") or ""
            said = found.groupdict().get("said") or found[0].partition("\n")[0]
            is_program = code in (126, 127) or _mentions(self.command, name)
            if by and said.endswith(("directory", "denied")) and not is_program:
                continue  # bash says the same of a file that a script cannot read or write
            if (code != 0 or self._is_false_pass(name, by)) and not self._is_agents_fault(name, by, hint):
                return f"`{name}` is missing or cannot be started ({said}). {_SCRIPT_HINT if _is_path(name) else hint}"
        if code == 127 and not errors:  # the shell's complaint was discarded, or is in another language
            for name in _programs(self.command):
                if not (self._may_write(name) or (self.root / name).exists() if "/" in name else shutil.which(name)):
                    return f"`{name}` was not found. {_PROGRAM_HINT}"
        return None

    @cached_property
    def _written(self) -> dict[str, str]:
        """The text of each file that the writer wrote, by its path."""
        texts = {}
        for path in walk_files(self.root, hidden=True):
            is_installed = re.search(r"(^|/)(node_modules|\.git)/", path)
            is_declared = not is_installed and any(glob_matches(one, path) for one in self.writes)
            file = resolve_inside(self.root, path) if is_declared and self.is_written(path) else None
            if file and file.is_file() and file.stat().st_size <= limits.FILE_BYTES:
                texts[path] = file.read_text(encoding="utf-8", errors="replace")
        return texts

    def _is_false_pass(self, name: str, by: str) -> bool:
        """True if a command that passed should have failed. It may have allowed for the missing program with `||`."""
        is_allowed_for = re.search(rf"{_word(name)}[^;\n]*\|\|", self.command)
        return not is_allowed_for and (_mentions(self.command, name) or ("." in by and _mentions(self.command, by)))

    def _is_agents_fault(self, name: str, by: str, hint: str) -> bool:
        """True if the writer was to write the missing thing, or wrote the call of it."""
        if self._follows("[<>]", name) or (by == "find" and not self._follows("-exec(dir)?", name)):
            return True  # a file to read or write, and no program
        if hint in (_MODULE_HINT, _IMPORT_HINT) and self._is_agents_module(name.partition(".")[0]):
            return True
        is_script = _is_path(name) or hint == _SCRIPT_HINT or self._follows(r"(sh|source|\.) ", name)
        if is_script and self._may_write(name):
            return True
        users = "\n".join([self.command, *self._users_scripts(by)])
        if hint == _IMPORT_HINT and (self._may_write(by) or self._may_import_the_work(users)):
            return True
        return not _mentions(users, name) and any(_mentions(text, name) for text in self._written.values())

    def _users_scripts(self, by: str) -> Iterator[str]:
        """Yields the text of each file that the command may have run, unless the writer wrote it."""
        quoted_or_bare = re.findall(r""""([^"]+)"|'([^']+)'|([^\s;&|()<>'"]+)""", self.command)
        names = {by, *_RECIPES, *map("".join, quoted_or_bare), *re.findall(r"[\w./-]+", self.command)}
        for path in self._paths(names).difference(self._written):
            with suppress(OSError, ValueError):
                if os.path.isfile(file := self.root / path) and file.stat().st_size <= limits.FILE_BYTES:  # noqa: PTH113
                    yield file.read_text(encoding="utf-8")

    def _may_import_the_work(self, scripts: str) -> bool:
        """True if these scripts may look for modules in a folder where the writer could add one."""
        has_folder = any(one.endswith("/") for one in self.writes)
        return has_folder and bool(re.search(r"sys\.path|PYTHONPATH|NODE_PATH|-m unittest", scripts))

    def _is_agents_module(self, module: str) -> bool:
        name = re.escape(module)
        asked_for = rf"\b{name}(\.py|/|\W+(package|module)\b)|\b(package|module)( called| named)?\W+{name}\b"
        paths = (*self.writes, *self._written)
        return bool(re.search(asked_for, self.asked)) or any(module in re.split(r"/|\.py$", one) for one in paths)

    def _follows(self, pattern: str, name: str) -> bool:
        return bool(re.search(rf"{pattern}\s*[\"']?{_word(name)}", self.command))

    def _may_write(self, name: str) -> bool:
        """True if the path, from any folder that the command enters, is one that the step writes."""
        paths = self._paths({name, name.replace("makefile", "Makefile")})
        return any(glob_matches(place, path) for place in self.writes for path in paths if not _INSTALLED.search(path))

    def _paths(self, names: Collection[str]) -> set[str]:
        """Returns where these names lead from each folder that the command enters, as paths from the workspace."""
        folders = ["."]
        for entered in re.findall(r"""(?:\bcd|\bpushd|\s-C|\s--prefix)\s+("[^"]+"|'[^']+'|[^\s;&|)]+)""", self.command):
            folders += [posixpath.join(folders[-1], entered.strip("\"'")), entered.strip("\"'")][::-1]
        paths = {posixpath.normpath(posixpath.join(folder, one)) for folder in folders for one in names}
        return {one.removeprefix(f"{self.root}/") for one in paths}


def missing_program(command: str, output: str) -> str | None:
    """Returns a sentence about a program that an app's build or start command names, and that was not found."""
    said = {found["name"] for found, hint in _find_errors(output) if hint == _PROGRAM_HINT}
    name = next((one for one in _programs(command) if one in said and "/" not in one), None)
    return name and f"`{name}` was not found. {_PROGRAM_HINT}"


def _find_errors(output: str) -> list[tuple[re.Match[str], str]]:
    return [(found, hint) for pattern, hint in _ERROR_PATTERNS for found in re.finditer(pattern, output, re.M)]


def _programs(command: str) -> Iterator[str]:
    """Yields the first word of each part of the command."""
    for part in re.split(r"&&|[;|(\n]", re.sub(r"""'[^']*'|(?<!\\)"[^"\n]*\"""", "''", command)):
        words = (one for one in part.split() if "=" not in one and one not in ("exec", "env", "then", "do", "if"))
        if re.fullmatch(r"[\w./+-]+", name := next(words, "")) and not re.fullmatch(_BUILT_IN, name):
            yield name


def _word(name: str) -> str:
    return rf"(?<![\w-]){re.escape(name)}(?![\w-])"


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(_word(name), text))


def _is_path(name: str) -> bool:
    return "/" in name and not name.startswith("@")  # as an npm package's name may


_SANDBOX_OWN = ("/dev", "/proc")  # the sandbox has its own
_PATH = re.compile(r"""(?<![^\s'"=<(:])(?:~|\$HOME|\$\{HOME\})?/[^\s'";&|<>():]+""")
_WRITE_DENIED = re.compile("Read-only file system|Permission denied|Device or resource busy")
_NO_SANDBOX_HINT = "To run checks with all of your own rights, add --no-sandbox."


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
    """Runs a step's `run` checks, and returns their failures. Raises if one cannot start its program.

    `asked` is what the step's agent was told, and `is_written` tells its files from others that lie under `writes`.
    """
    found, checked, folder = [], writes[0], area.root
    with closing(Shell(consent)) as shell:
        for check in (check for check in checks if check.kind == "run"):
            written, (line, values) = "".join(check.settings), separate_values(check.settings)
            area = replace(area, shown=_visible_to(line, area), has_scratch=True)
            for path in () if consent.no_sandbox else _out_of_sight(line, area):
                hint = f"Move it into the project. {_NO_SANDBOX_HINT}"
                warn(Problem(path, None, "a check names it, and the sandbox hides it", hint))
            words = [sandbox.find_program("sh") or "/bin/sh", "-c", line]
            running = RunningCommand(shell, scope, area, words, KEPT_BYTES, values)
            try:
                await running.process.wait(limits.COMMAND_SECONDS)
            finally:
                code, output, dropped = running.end()
            output = shell.with_refusals(output, warn)
            for path in (path for path in dropped if not Path(path).name.startswith(".")):
                hint = "A check changes only what its step may. For scratch files, use $TMPDIR."
                warn(Problem(path, None, "a check's change to it is not kept", hint))
            if missing := _Diagnosis(written, folder, writes, asked, is_written).missing(code, output):
                raise BadInput(f"A check on {checked} cannot run: {missing}, or mend the command. Then run again.")
            require_sandbox_started(code, output, f"a check on {checked}")
            if code != 0 and (secret := next((one for one in running.area.hidden if _is_denied(one, output)), None)):
                _report_hidden_secret(os.path.relpath(secret, folder), written, warn)
            elif code != 0 and _WRITE_DENIED.search(output):
                message = "the sandbox may have kept it from writing an approved file, or outside its step's files"
                warn(Problem("a check", None, message, _NO_SANDBOX_HINT))
            if code != 0:
                ending = f"ran past {limits.COMMAND_SECONDS} seconds" if code is None else f"exited with {code}"
                said = output.strip().replace(f"{folder}/", "").replace(str(folder.parents[1]), "../..")
                found.append(Problem(checked, None, f"the command `{written}` {ending}", said))
    return found


def _is_denied(hidden: Path, output: str) -> bool:
    name = re.escape(hidden.name)
    return bool(re.search(rf"(?i){name}\b.*(denied|not permitted)|(denied|not permitted).*{name}\b", output))


def _report_hidden_secret(path: str, command: str, warn: Callable[[Problem], None]) -> None:
    """Warns that a failed check's output names a hidden file. Raises if its command names it too."""
    message = "a check that failed names it, and the sandbox hides it, since it may hold secrets"
    hint = "To show it, add --allow-secrets."
    if re.search(rf"(?<![\w.]){re.escape(Path(path).name)}(?![\w.])", command):
        raise BadInput(Problem(path, None, message), remedy=Remedy("allow_secrets", terminal=hint))
    warn(Problem(path, None, message, hint))


def require_sandbox_started(code: int | None, output: str, what: str) -> None:
    """Raises if bubblewrap itself failed, since that is not the command's fault and no revision would help."""
    if code == 1 and output.startswith("bwrap: "):
        raise OnetaskError(f"The sandbox for {what} could not be made: {output}. Run again.")


def _visible_to(line: str, area: Area) -> list[Path]:
    """Returns what a check may read of the project: all but the hidden folders that its command does not name."""
    if Path.home().resolve().is_relative_to(area.project):
        return [area.project / "prompts"]
    named = {*re.findall(r"\.[\w-]+(?=/)", line), ".venv", *([".git"] if re.search(r"\bgit\b", line) else [])}
    return sorted(one for one in area.project.iterdir() if one.name[0] != "." or (one.name in named and one.is_dir()))


def _out_of_sight(line: str, area: Area) -> list[str]:
    """Returns the paths in a command that the sandbox hides. Without them, a check may fail or falsely pass."""
    seen = [*map(Path, (*SYSTEM, *_SANDBOX_OWN)), area.root, *area.shown, *toolchains(area.root)]
    paths = {one: Path(re.sub(r"^[^/]+", lambda _: str(Path.home()), one)) for one in _PATH.findall(line)}
    there = {one: path for one, path in paths.items() if os.path.exists(path) and path != Path("/tmp")}  # noqa: PTH110
    return [one for one, path in there.items() if not any(map(path.is_relative_to, seen))]


def separate_values(pieces: Sequence[str]) -> tuple[str, dict[str, str]]:
    """Joins the pieces of a rendered command, and returns it with the variables that hold its values.

    Values travel in the environment, so the shell never parses them, whatever quotes surround them.
    """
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
