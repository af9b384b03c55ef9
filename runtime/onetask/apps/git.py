"""Runs git on a workspace's repository, and on the user's own repository that it was cloned from."""

import itertools
import os
import re
import secrets
import shlex
import shutil
import subprocess
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from onetask import sandbox
from onetask.errors import BadInput, MissingRequirement, OnetaskError
from onetask.project import WorkspacePaths, limits
from onetask.project.files import write_atomic
from onetask.project.paths import GIT_EXCLUDE_FILE, TRACKED_FILE, initially_tracked, scan_repository
from onetask.sandbox import Area, Consent, Writable
from onetask.sandbox.process import KEPT_BYTES, without_secrets
from onetask.sandbox.secrets import Secrets
from onetask.sandbox.shell import Shell
from onetask.store.record import save_version

_NO_HOOKS = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false")
_COMMITTER = ("user.name=onetask", "user.email=onetask@localhost", "commit.gpgSign=false", "tag.gpgSign=false")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
# This commits just the paths on its input, even those within a repository that an agent has made in the folder.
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


def _git_command(*settings: str) -> list[str]:
    if (program := sandbox.find_program("git")) is None:
        raise MissingRequirement("This workflow keeps its work in git, which is not on PATH. Install git.")
    return [program, *(word for one in (*_NO_HOOKS, *settings) for word in ("-c", one))]


@dataclass(frozen=True)
class GitFolder:
    """A folder of a workspace that is kept in git. Agents work there, so git runs in the sandbox, with no hooks."""

    workspace: WorkspacePaths
    place: str  # Its path in the workspace, with its last slash.
    ignored: Sequence[str]
    consent: Consent

    @property
    def folder(self) -> Path:
        return self.workspace.folder.resolve() / self.place

    @property
    def exists(self) -> bool:
        return os.path.lexists(self.folder / ".git")

    @property
    def is_empty(self) -> bool:
        return not (self.folder.exists() and any(self.folder.iterdir()))

    def init(self) -> None:
        """Make the repository unless it is there, and have git ignore what the workflow does."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (self.folder / ".git/HEAD").exists():
            self._run("init", "git init -q --template= --initial-branch=main")
        info = self.folder / ".git/info"
        if info.resolve() != info or not info.parent.is_dir():
            return
        if not (self.folder / TRACKED_FILE).exists():
            write_atomic(self.folder / TRACKED_FILE, self._run("ls-files", "git ls-files -z"))
        file = self.folder / GIT_EXCLUDE_FILE
        lines = os.fsdecode(file.read_bytes()).splitlines() if file.is_file() else []
        if new := [one for one in self.ignored if one not in lines]:
            write_atomic(file, os.fsencode("\n".join([*lines, *new, ""])))

    def commit(self, message: str = "Keep what was found", tag: str = "") -> str:
        """Commit the work, and return the commit. With a `tag` that is new, there is one even if nothing changed."""
        kept = scan_repository(self.folder, self.ignored).kept
        submodules = {one for one in initially_tracked(self.folder) - {*kept} if (self.folder / one).is_dir()}
        if gone := self._paths("ls-files", "git ls-files -z") - {*kept} - submodules:  # Deleted, or ignored since.
            self._run("update-index", "git update-index --force-remove -z --stdin", given=gone)
        return self._run("commit", _COMMIT, message, tag, given={*kept} - self._secrets(kept)).decode().strip()

    def _secrets(self, paths: Collection[str]) -> set[str]:
        """Return the user's secrets among these paths. They are not committed, since git would show them to agents."""
        hidden = [] if self.consent.allow_secrets else Secrets(self.workspace.project).within([self.folder])
        return {one.relative_to(self.folder).as_posix() for one in hidden} & {*paths}

    def go_back_to(self, commit: str, message: str, ignored: Collection[str]) -> list[str]:
        """Restore a commit's files by a new commit, so that later ones stay in the branch. It is safe to repeat.

        `ignored` is what was ignored before it began. Whatever of that would now be replaced, or become part of the
        work, is moved to history. Returns where.
        """
        wanted = self._paths("ls-tree", 'git ls-tree -r -z --name-only "$1"', commit)
        moved = self._move_away(_tops(ignored, wanted - {*scan_repository(self.folder, self.ignored).kept}))
        for path in self._secrets(self._paths("ls-files", "git ls-files -z") | wanted):  # Git may have no copy.
            name = self.workspace.file_name(self.place + path)
            save_version(self.workspace.project, name, (self.folder / path).read_bytes())
        self._run("read-tree", 'git read-tree --reset -u "$1"', commit)
        uncovered = {*scan_repository(self.folder, self.ignored).kept} - wanted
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
        """Write a commit's files into a new folder. The repository's own files stay as they are."""
        script = 'export GIT_INDEX_FILE="$0/index"; git read-tree "$1"; git checkout-index -a --prefix="$2/"'
        into.mkdir(parents=True)
        self._run("checkout-index", script, commit, str(into), also=[into])

    def has(self, commit: str) -> bool:
        is_plain = re.fullmatch("[0-9a-f]{40,64}", commit) and self.exists
        return bool(is_plain and self._run("rev-parse", 'git rev-parse -q --verify "$1^{commit}" || :', commit))

    def changes(self, base: str) -> list[tuple[str, str]]:
        """Return a letter (A, M, D or T) and a path for each file that differs between that commit and HEAD."""
        listed = self._run("diff-tree", 'git diff-tree -r -z --name-status "$1" HEAD', base)
        words = listed.decode(errors="replace").split("\0")
        return list(zip(words[::2], words[1::2], strict=False))

    def bundle(self, base: str) -> bytes:
        """Return the commits since that one, as plain data."""
        return self._run("bundle", 'git bundle create -q - "$1..HEAD"', base)

    def unlock(self) -> None:
        """Remove the lock files that a killed git has left."""
        if not (own := self.folder / ".git").is_symlink():
            for lock in (*own.glob("*.lock"), *own.glob("refs/**/*.lock")):
                lock.unlink()

    def _run(
        self, name: str, script: str, *arguments: str, given: Collection[str] = (), also: Sequence[Path] = ()
    ) -> bytes:
        """Run a script in the sandbox, and return its standard output.

        An error calls it `name`. `given` has the paths for its input, and `also` the other folders that it may write.
        """
        with self.workspace.scratch_folder() as scratch, closing(Shell(self.consent)) as shell:
            (scratch / "in").write_bytes(b"".join(os.fsencode(path) + b"\0" for path in given))
            area = Area(self.folder, self.workspace.project.root, Writable([self.folder, scratch, *also]))
            values = {"GIT_DIR": ".git", "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": ".git/index", "LC_ALL": "C"}
            git = shlex.join(_git_command(*_COMMITTER))
            whole = f'set -e; git() {{ {git} "$@"; }}; exec <"$0/in" >"$0/out"\n{script}'
            program = [sandbox.shell_program(), "-c", whole, str(scratch), *arguments]
            command = shell.start(program, area, KEPT_BYTES, values)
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
    """Return those of `tops` that are among these paths, or that hold one."""
    return {*tops} & {str(above) for path in map(PurePosixPath, paths) for above in (path, *path.parents)}


@dataclass(frozen=True)
class Origin:
    """The user's own repository, which work is cloned from and comes back to. Only a new branch is ever added."""

    folder: Path
    label: str  # What an error calls it.

    def head(self) -> str:
        """Return the commit that a clone would start from. Raises BadInput if there is none."""
        if not self.folder.is_dir():
            hint = "Check the path, or give the new one if it has moved."
            raise BadInput(f"{self.label}: there is no such folder. {hint}")
        is_bare = _git(self.folder, "rev-parse", "--is-bare-repository").stdout.strip() == "true"
        top = _git(self.folder, "rev-parse", "--absolute-git-dir" if is_bare else "--show-toplevel")
        if top.returncode:
            why = top.stderr.strip().split("\n")[0]
            raise BadInput(f"{self.label}: git does not take it for a repository ({why}). Run git init, and commit.")
        if Path(root := top.stdout.removesuffix("\n")).resolve() != self.folder.resolve():
            raise BadInput(f"{self.label}: it is only a part of a repository. Name the top, {root}, or run git init.")
        if (head := self._resolve("HEAD")) is None:
            raise BadInput(f"{self.label}: it has no commit, and only what is committed is cloned. Commit first.")
        return head

    def has(self, commit: str) -> bool:
        return self._resolve(f"{commit}^{{commit}}") is not None

    def has_uncommitted_changes(self) -> bool:
        return bool(_git(self.folder, "status", "--porcelain").stdout)

    def clone_into(self, repository: GitFolder, head: str) -> None:
        """Clone a commit into an empty folder, whole or not at all, and with no trace of this repository's path."""
        staging = repository.workspace.scratch / "clone"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        kind = _git(self.folder, "rev-parse", "--show-object-format").stdout.strip()
        _git_or_raise(staging, "init", "--quiet", "--template=", "--initial-branch=main", f"--object-format={kind}")
        if _git(staging, *_FETCH, "--update-shallow", str(self.folder), head).returncode:
            _git_or_raise(staging, *_FETCH, "--depth=1", str(self.folder), head)  # A partial clone lacks old files.
        # Git in the sandbox has none of the user's settings, such as LFS's filters, so the files are made without them.
        _git_or_raise(staging, "reset", "--quiet", "--hard", head, is_plain=True)
        repository.folder.parent.mkdir(parents=True, exist_ok=True)
        staging.rename(repository.folder)

    def receive(self, repository: GitFolder, base: str, commit: str, name: str) -> str:
        """Add a branch at that commit, unless there is one already. Returns its name."""
        with repository.workspace.scratch_folder() as scratch:
            (scratch / "bundle").write_bytes(repository.bundle(base))
            _git_or_raise(self.folder, *_FETCH, str(scratch / "bundle"), "HEAD")
        stem = re.sub(r"[^\w-]+", "-", name)
        listed = _git(self.folder, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads").stdout
        taken = dict(line.split(" ") for line in listed.splitlines())
        tops = {one.partition("/")[0].casefold() for one in taken}
        for number in itertools.count(1):
            branch = stem if number == 1 else f"{stem}-{number}"
            if taken.get(branch) == commit:
                break
            if branch.casefold() not in tops:
                _git_or_raise(self.folder, "update-ref", f"refs/heads/{branch}", commit, "")  # Only if it is new.
                break
        return branch

    def _resolve(self, name: str) -> str | None:
        return _git(self.folder, "rev-parse", "--verify", "--quiet", name).stdout.strip() or None


def _git_or_raise(folder: Path, *words: str, is_plain: bool = False) -> None:
    if (ended := _git(folder, *words, is_plain=is_plain)).returncode:
        raise OnetaskError(f"`git {words[0]}` failed in {folder}: {ended.stderr.strip()}\nMend that, and run again.")


def _git(folder: Path, *words: str, is_plain: bool = False) -> subprocess.CompletedProcess[str]:
    env = {name: value for name, value in without_secrets().items() if not name.startswith("GIT_")}
    env |= {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}  # Otherwise even `status` rewrites the index.
    env |= {"GIT_NO_LAZY_FETCH": "1"}  # Otherwise a partial clone may download a commit that is only looked for.
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} if is_plain else {}
    try:
        return subprocess.run(
            [*_git_command(), "-C", str(folder), *words],
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=limits.GIT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise OnetaskError(f"`git {words[0]}` ran past {limits.GIT_SECONDS} seconds in {folder}.") from error
