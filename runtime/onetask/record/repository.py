"""A folder of a workspace that is kept in git. Agents work there, so git runs in the sandbox, and with no hooks."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from onetask.errors import BadInput, OnetaskError
from onetask.project import limits
from onetask.project.files import write_atomic
from onetask.project.ignoring import EXCLUDED, exactly, sort_out
from onetask.project.layout import Workspace
from onetask.sandbox import Area, Consent, Writable, system
from onetask.sandbox.process import KEPT_BYTES
from onetask.sandbox.shell import Shell

INERT = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false")
_OWN = (*INERT, "user.name=onetask", "user.email=onetask@localhost", "commit.gpgSign=false", "tag.gpgSign=false")
# Git's warnings would be taken for its answer, so they are shown only if it fails.
_QUIETLY = '{{ said=$("$@" <"$ONETASK_IN" 2>&1 >{out}) || {{ printf %s "$said"; exit 1; }}; }} 3>&1'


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
            self.git("init", "--quiet", "--template=", "--initial-branch=main")
        self._exclude(self.ignored)

    def commit(self, message: str, tag: str = "") -> str:
        """With a `tag` that is new, there is a commit even if nothing changed. Returns the commit."""
        self._stage()
        head, tree = self.resolve("HEAD"), self.git("write-tree")
        is_same = head and self.resolve("HEAD^{tree}") == tree
        if is_same and (not tag or self.resolve(f"refs/tags/{tag}") == head):
            return str(head)
        made = self.git("commit-tree", tree, "-m", message, *(["-p", head] if head else []))
        self.git("update-ref", "-m", message, "HEAD", made)
        if tag:
            self.git("update-ref", f"refs/tags/{tag}", made)
        return made

    def go_back_to(self, commit: str, message: str) -> None:
        """By a new commit, so that what came after stays in the branch. Ignored files are left as they are."""
        self.commit("Keep what was found")
        self.git("read-tree", "--reset", "-u", commit)
        with self._scratch() as scratch:
            self.git("ls-files", "-z", output=scratch / "listed")
            listed = set(os.fsdecode((scratch / "listed").read_bytes()).split("\0"))
        # Only a later .gitignore hid these.
        self._exclude([exactly(path) for path in sort_out(self.folder, self.ignored).kept if path not in listed])
        self.commit(message)

    def resolve(self, name: str) -> str | None:
        return self.git("rev-parse", "--verify", "--quiet", name, may_fail=True) or None

    def changes(self, base: str | None) -> list[tuple[str, str]]:
        """A letter (A, M, D or T) and a path for each file that differs between that commit, or none, and HEAD."""
        with self._scratch() as scratch:
            empty = base or self.git("hash-object", "-t", "tree", "/dev/null")
            self.git("diff-tree", "-r", "-z", "--name-status", empty, "HEAD", output=scratch / "listed")
            words = (scratch / "listed").read_bytes().decode(errors="replace").split("\0")
        return list(zip(words[::2], words[1::2], strict=False))

    @contextmanager
    def bundle(self, base: str) -> Iterator[Path]:
        """The commits since that one, as a file of plain data."""
        with self._scratch() as scratch:
            self.git("bundle", "create", "--quiet", "-", f"{base}..HEAD", output=scratch / "bundle")
            yield scratch / "bundle"

    def unlock(self) -> None:
        """After a run was killed, perhaps with its git."""
        if not (own := self.folder / ".git").is_symlink():
            for lock in (*own.glob("*.lock"), *own.glob("refs/**/*.lock")):
                lock.unlink()

    def git(self, *words: str, given: Path | None = None, output: Path | None = None, may_fail: bool = False) -> str:
        """`given` and `output` are files in scratch folders, for its standard input and output."""
        scratch = [one.parent for one in (given, output) if one]
        area = Area(self.folder, self.workspace.project.root, Writable([self.folder, *scratch]))
        values = {"GIT_DIR": ".git", "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": ".git/index", "LC_ALL": "C"}
        values |= {"ONETASK_IN": str(given or os.devnull), "ONETASK_OUT": str(output)}
        line = _QUIETLY.format(out='"$ONETASK_OUT"' if output else "&3")
        with closing(Shell(self.consent)) as shell:
            whole = [system.interpreter(), "-c", line, "git", *git_command(_OWN), *words]
            command = shell.start(whole, area, KEPT_BYTES, values)
            try:
                code = command.process.finish(limits.GIT_SECONDS)
            finally:
                said = command.stop().output
        if code != 0 and (said or not may_fail):
            name = self.workspace.file_name(self.place)
            raise OnetaskError(
                f"`git {words[0]}` failed in {name}: {said or 'it said nothing'}\nMend that, and run again."
            )
        return said

    def _stage(self) -> None:
        """Just what the runtime takes for the work, even within a repository that an agent made there."""
        self.git("add", "--update")
        with self._scratch() as scratch:
            kept = sort_out(self.folder, self.ignored).kept
            (scratch / "kept").write_bytes(b"".join(os.fsencode(path) + b"\0" for path in kept))
            self.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", given=scratch / "kept")

    def _exclude(self, patterns: Sequence[str]) -> None:
        file = self.folder / EXCLUDED
        if file.resolve() != file or not (self.folder / ".git").is_dir():
            return
        lines = os.fsdecode(file.read_bytes()).splitlines() if file.is_file() else []
        if new := [one for one in patterns if one not in lines]:
            write_atomic(file, os.fsencode("\n".join([*lines, *new, ""])))

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        (parent := self.workspace.scratch).mkdir(parents=True, exist_ok=True)
        try:
            yield (folder := Path(tempfile.mkdtemp(dir=parent)))
        finally:
            shutil.rmtree(folder, ignore_errors=True)
