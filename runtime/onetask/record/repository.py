"""A folder of a workspace that is kept in git. Agents work there, so git runs in the sandbox, and with no hooks."""

from __future__ import annotations

import os
import re
import secrets
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from onetask.errors import BadInput, OnetaskError
from onetask.project import limits
from onetask.project.files import write_atomic
from onetask.project.ignoring import EXCLUDED, TRACKED, sort_out, tracked_at_first
from onetask.project.layout import Workspace
from onetask.record.history import keep_version
from onetask.sandbox import Area, Consent, Writable, system
from onetask.sandbox.hiding import Secrets
from onetask.sandbox.process import KEPT_BYTES
from onetask.sandbox.shell import Shell

INERT = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false")
_OWN = (*INERT, "user.name=onetask", "user.email=onetask@localhost", "commit.gpgSign=false", "tag.gpgSign=false")
# It is given the paths: just what the runtime takes for the work, even within a repository that an agent made there.
_COMMIT = """
git update-index --add --remove --replace -z --stdin
at() { git rev-parse -q --verify "$1" || :; }
tree=$(git write-tree)
head=$(at HEAD)
if [ "$tree" != "$(at 'HEAD^{tree}')" ] || { [ -n "$2" ] && [ "$(at "refs/tags/$2")" != "$head" ]; }; then
  head=$(git commit-tree "$tree" -m "$1" ${head:+-p "$head"})
  git update-ref -m "$1" HEAD "$head"
  [ -z "$2" ] || git update-ref "refs/tags/$2" "$head"
fi
echo "$head"
"""


def git_command(settings: Sequence[str]) -> list[str]:
    if (program := system.program("git")) is None:
        raise BadInput("This workflow keeps its work in git, which is not on PATH. Install git.")
    return [program, *(word for one in settings for word in ("-c", one))]


@dataclass(frozen=True)
class Repository:
    workspace: Workspace
    place: str  # in the workspace, with its last slash
    ignored: Sequence[str]
    consent: Consent

    @property
    def folder(self) -> Path:
        return self.workspace.folder.resolve() / self.place

    @property
    def exists(self) -> bool:
        return os.path.lexists(self.folder / ".git")

    def start(self) -> None:
        """Make it, unless it is there, and have git ignore what the workflow does."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (self.folder / ".git/HEAD").exists():
            self._run("init", "git init -q --template= --initial-branch=main")
        info = self.folder / ".git/info"
        if info.resolve() != info or not info.parent.is_dir():
            return
        if not (self.folder / TRACKED).exists():
            write_atomic(self.folder / TRACKED, self._run("ls-files", "git ls-files -z"))
        lines = os.fsdecode(file.read_bytes()).splitlines() if (file := self.folder / EXCLUDED).is_file() else []
        if new := [one for one in self.ignored if one not in lines]:
            write_atomic(file, os.fsencode("\n".join([*lines, *new, ""])))

    def commit(self, message: str = "Keep what was found", tag: str = "") -> str:
        """With a `tag` that is new, there is a commit even if nothing changed. Returns the commit."""
        kept = sort_out(self.folder, self.ignored).kept
        submodules = {one for one in tracked_at_first(self.folder) - {*kept} if (self.folder / one).is_dir()}
        if gone := self._paths("ls-files", "git ls-files -z") - {*kept} - submodules:  # deleted, or ignored since
            self._run("update-index", "git update-index --force-remove -z --stdin", given=gone)
        return self._run("commit", _COMMIT, message, tag, given={*kept} - self._secrets(kept)).decode().strip()

    def _secrets(self, paths: Collection[str]) -> set[str]:
        """Returns the user's secrets among these paths. They are not committed, since git would show them to agents."""
        hidden = [] if self.consent.allow_secrets else Secrets(self.workspace.project).within([self.folder])
        return {one.relative_to(self.folder).as_posix() for one in hidden} & {*paths}

    def go_back_to(self, commit: str, message: str, ignored: Collection[str]) -> list[str]:
        """By a new commit, so that what came after stays in the branch. It may be done again after a crash.

        `ignored` is what was ignored before it began. Whatever of that would now be replaced, or become part of the
        work, is moved to history. Returns where.
        """
        wanted = self._paths("ls-tree", 'git ls-tree -r -z --name-only "$1"', commit)
        moved = self._move_away(_tops(ignored, wanted - {*sort_out(self.folder, self.ignored).kept}))
        for path in self._secrets(self._paths("ls-files", "git ls-files -z") | wanted):  # git may have no copy of it
            name = self.workspace.file_name(self.place + path)
            keep_version(self.workspace.project, name, (self.folder / path).read_bytes())
        self._run("read-tree", 'git read-tree --reset -u "$1"', commit)
        uncovered = {*sort_out(self.folder, self.ignored).kept} - wanted
        moved += self._move_away(_tops(ignored, uncovered) - _tops(ignored, wanted))
        self.commit(message)
        return moved

    def _move_away(self, paths: Collection[str]) -> list[str]:
        project, places = self.workspace.project, []
        for path in (self.folder / one for one in sorted(paths) if os.path.lexists(self.folder / one)):
            name = self.workspace.file_name(self.place + path.relative_to(self.folder).as_posix())
            away = project.private("history", name, f"ignored-{secrets.token_hex(4)}")
            away.parent.mkdir(parents=True, exist_ok=True)
            places.append(project.name_of(path.rename(away)))
        return places

    def export(self, commit: str, into: Path) -> None:
        """That commit's files, in an empty folder. The repository's own stay as they are."""
        script = 'export GIT_INDEX_FILE="$0/index"; git read-tree "$1"; git checkout-index -a --prefix="$2/"'
        into.mkdir(parents=True)
        self._run("checkout-index", script, commit, str(into), also=[into])

    def has(self, commit: str) -> bool:
        is_plain = re.fullmatch("[0-9a-f]{40,64}", commit) and self.exists
        return bool(is_plain and self._run("rev-parse", 'git rev-parse -q --verify "$1^{commit}" || :', commit))

    def changes(self, base: str) -> list[tuple[str, str]]:
        """A letter (A, M, D or T) and a path for each file that differs between that commit and HEAD."""
        listed = self._run("diff-tree", 'git diff-tree -r -z --name-status "$1" HEAD', base)
        words = listed.decode(errors="replace").split("\0")
        return list(zip(words[::2], words[1::2], strict=False))

    @contextmanager
    def bundle(self, base: str) -> Iterator[Path]:
        """The commits since that one, as a file of plain data."""
        with self.workspace.scratch_folder() as scratch:
            (scratch / "bundle").write_bytes(self._run("bundle", 'git bundle create -q - "$1..HEAD"', base))
            yield scratch / "bundle"

    def unlock(self) -> None:
        """After a run was killed, perhaps with its git."""
        if not (own := self.folder / ".git").is_symlink():
            for lock in (*own.glob("*.lock"), *own.glob("refs/**/*.lock")):
                lock.unlink()

    def _run(
        self, name: str, script: str, *arguments: str, given: Collection[str] = (), also: Sequence[Path] = ()
    ) -> bytes:
        """Its standard output. An error calls it `name`, `given` has paths for its input, and it may write `also`."""
        with self.workspace.scratch_folder() as scratch, closing(Shell(self.consent)) as shell:
            (scratch / "in").write_bytes(b"".join(os.fsencode(path) + b"\0" for path in given))
            area = Area(self.folder, self.workspace.project.root, Writable([self.folder, scratch, *also]))
            values = {"GIT_DIR": ".git", "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": ".git/index", "LC_ALL": "C"}
            whole = f'set -e; git() {{ {shlex.join(git_command(_OWN))} "$@"; }}; exec <"$0/in" >"$0/out"\n{script}'
            command = shell.start(
                [system.interpreter(), "-c", whole, str(scratch), *arguments], area, KEPT_BYTES, values
            )
            try:
                code = command.process.finish(limits.GIT_SECONDS)
            finally:
                said = command.stop().output
            if code != 0 or (scratch / "out").is_symlink():
                place = self.workspace.file_name(self.place)
                raise OnetaskError(f"`git {name}` failed in {place}: {said}\nMend that, and run again.")
            return (scratch / "out").read_bytes()

    def _paths(self, name: str, script: str, *arguments: str) -> set[str]:
        return {*os.fsdecode(self._run(name, script, *arguments)).split("\0")[:-1]}


def _tops(tops: Collection[str], paths: Collection[str]) -> set[str]:
    """Those that are among these paths, or hold one."""
    return {*tops} & {str(above) for path in map(PurePosixPath, paths) for above in (path, *path.parents)}
