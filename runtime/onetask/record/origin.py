"""A person's own repository, which work is cloned from and comes back to. Nothing there is changed, only added."""

from __future__ import annotations

import itertools
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from onetask.errors import BadInput, OnetaskError
from onetask.project import limits
from onetask.record.repository import INERT, Repository, git_command
from onetask.sandbox.process import without_secrets

_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")


@dataclass(frozen=True)
class Origin:
    folder: Path
    called: str  # in an error

    def head(self) -> str:
        """The commit that a clone would start from."""
        if not self.folder.is_dir():
            raise BadInput(
                f"{self.called}: there is no such folder. Check the path, or give the new one if it has moved."
            )
        is_bare = _git(self.folder, "rev-parse", "--is-bare-repository").stdout.strip() == "true"
        top = _git(self.folder, "rev-parse", "--absolute-git-dir" if is_bare else "--show-toplevel")
        if top.returncode:
            why = top.stderr.strip().split("\n")[0]
            raise BadInput(f"{self.called}: git does not take it for a repository ({why}). Run git init, and commit.")
        if Path(root := top.stdout.removesuffix("\n")).resolve() != self.folder.resolve():
            raise BadInput(f"{self.called}: it is only a part of a repository. Name the top, {root}, or run git init.")
        if (head := self._resolve("HEAD")) is None:
            raise BadInput(f"{self.called}: it has no commit, and only what is committed is cloned. Commit first.")
        return head

    def has(self, commit: str) -> bool:
        return self._resolve(f"{commit}^{{commit}}") is not None

    def has_uncommitted_changes(self) -> bool:
        return bool(_git(self.folder, "status", "--porcelain").stdout)

    def clone_into(self, repository: Repository, head: str) -> None:
        """Whole or not at all, and with no trace of this path. Its folder must be empty."""
        draft = repository.workspace.scratch / "clone"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        kind = _git(self.folder, "rev-parse", "--show-object-format").stdout.strip()
        _must(draft, "init", "--quiet", "--template=", "--initial-branch=main", f"--object-format={kind}")
        if _git(draft, *_FETCH, "--update-shallow", str(self.folder), head).returncode:
            _must(draft, *_FETCH, "--depth=1", str(self.folder), head)  # a partial clone lacks the files of its past
        # Git in the sandbox has none of the user's settings, such as LFS's filters, so the files are made without them.
        _must(draft, "reset", "--quiet", "--hard", head, is_plain=True)
        repository.folder.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(repository.folder)

    def receive(self, repository: Repository, base: str, commit: str, name: str) -> str:
        """Add a branch at that commit, unless there is one already. Returns its name."""
        with repository.bundle(base) as bundle:
            _must(self.folder, *_FETCH, str(bundle), "HEAD")
        stem = re.sub(r"[^\w-]+", "-", name)
        listed = _git(self.folder, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads").stdout
        taken = dict(line.split(" ") for line in listed.splitlines())
        tops = {one.partition("/")[0].casefold() for one in taken}
        for number in itertools.count(1):
            branch = stem if number == 1 else f"{stem}-{number}"
            if taken.get(branch) == commit:
                break
            if branch.casefold() not in tops:
                _must(self.folder, "update-ref", f"refs/heads/{branch}", commit, "")  # only if it is new
                break
        return branch

    def _resolve(self, name: str) -> str | None:
        return _git(self.folder, "rev-parse", "--verify", "--quiet", name).stdout.strip() or None


def _must(folder: Path, *words: str, is_plain: bool = False) -> None:
    if (ended := _git(folder, *words, is_plain=is_plain)).returncode:
        raise OnetaskError(f"`git {words[0]}` failed in {folder}: {ended.stderr.strip()}\nMend that, and run again.")


def _git(folder: Path, *words: str, is_plain: bool = False) -> subprocess.CompletedProcess[str]:
    env = {name: value for name, value in without_secrets().items() if not name.startswith("GIT_")}
    env |= {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}  # else even `status` rewrites the index
    env |= {"GIT_NO_LAZY_FETCH": "1"}  # else looking for a commit in a partial clone may download it into there
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} if is_plain else {}
    try:
        return subprocess.run(
            [*git_command(INERT), "-C", str(folder), *words],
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
