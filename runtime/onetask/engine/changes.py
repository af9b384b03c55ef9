"""Works out how a file has changed since some work was made from it or judged it.

The record has only the digests of what the work saw. The text is looked for in history, and then in git, since a clone
has no history. Where it cannot be found, the change is unknown, and whoever asked must assume the worst.
"""

import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from onetask.agent import Attachment
from onetask.engine.snapshot import Snapshot, note_id
from onetask.errors import BadInput
from onetask.project.content import Content, NoSuchField, diff
from onetask.project.files import digest
from onetask.sandbox import find_program
from onetask.sandbox.process import without_secrets
from onetask.store.record import saved_versions
from onetask.words import one_line
from onetask.workflow.expand import ShownFile

LONGEST_DIFFS = 40_000  # In characters. A change beyond this is not a small one.
_COMMITS_SEARCHED = 10
_GIT_SECONDS = 5
_MAX_REWORDINGS = 12
_MAX_WORDS_COMPARED = 2000  # Comparing word by word takes quadratic time.
_WORDS_AROUND = 3
_REPLACED_LINES = re.compile(r"(?m)((?:^-.*\n)++)((?:^\+.*\n)+)")


@dataclass(frozen=True)
class Change:
    """How the text of one file, or of a part of one, has changed. `old` or `new` is None if it was not there."""

    label: str
    old: str | None
    new: str | None

    @property
    def path(self) -> str:
        return self.label.partition("#")[0]

    @cached_property
    def diff(self) -> str:
        return diff(self.old or "", self.new or "")

    @cached_property
    def _changed_words(self) -> list[list[str]]:
        """The words of the lines that have gone, and of those that have come."""
        rows = self.diff.split("\n")
        return [" ".join(row[1:] for row in rows if row.startswith(sign)).split() for sign in "-+"]

    @cached_property
    def rewordings(self) -> list[tuple[str, str]]:
        """Each phrase that has changed, before and after. One word is easily missed in a diff of long lines."""
        old, new = self._changed_words
        if len(old) + len(new) > _MAX_WORDS_COMPARED:
            return []
        found = []
        for replaced in _REPLACED_LINES.finditer(f"{self.diff}\n"):  # Each by itself, so that no phrase spans two.
            old, new = (re.sub(r"(?m)^.", "", rows).split() for rows in replaced.groups())
            groups = SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(_WORDS_AROUND)
            found += [(" ".join(old[one[0][1] : one[-1][2]]), " ".join(new[one[0][3] : one[-1][4]])) for one in groups]
        return found if len(found) <= _MAX_REWORDINGS else []

    @property
    def queries(self) -> list[str]:
        """What to search other files for: the words that have gone, those that have come, and the phrases around."""
        old, new = self._changed_words
        were, are = set(old), set(new)
        gone, come = [word for word in old if word not in are], [word for word in new if word not in were]
        return [*filter(None, (" ".join(gone), " ".join(come), *(was for was, _ in self.rewordings)))]


class Changes:
    """Finds the changes in one workspace. Many units may ask about the same one, which is worked out once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._found: dict[tuple[str, str | None, str | None], Change | None] = {}

    def of(self, label: str, before: Mapping[str, str], shown: Sequence[ShownFile]) -> Change | None:
        """Return how one input went from its digest in `before` to how it is `shown`, or None if that is unknown."""
        now = next((one for one in shown if one.label == label), None)
        key = label, before.get(label), now.digest if now else None
        if key not in self._found:
            old = self._earlier_text(label, before[label]) if label in before else None
            is_known = (old is not None or label not in before) and (now is None or self._may_show(now.content))
            self._found[key] = Change(label, old, now.text if now else None) if is_known else None
        return self._found[key]

    def attached(self, change: Change, number: int | None = None) -> Attachment:
        """Return a change as an agent is shown it, with what people have asked of that file."""
        snapshot = self._snapshot
        notes = (one for one in snapshot.notes_on(change.path) if note_id(change.path, one) in snapshot.record.answered)
        said = snapshot.session.library.message(
            "change",
            diff=change.diff,
            is_new=change.old is None,
            is_gone=change.new is None,
            rewordings=[[one_line(phrase, 200) for phrase in pair] for pair in change.rewordings],
            notes=[{"author": one.author, "text": one.text} for one in notes],
        )
        name = snapshot.session.library.message("change_name", label=change.label, number=number)
        return Attachment(name, said, essential=True)

    def _earlier_text(self, label: str, wanted: str) -> str | None:
        path, _, selector = label.partition("#")
        for raw in self._earlier_versions(path):
            content = Content(path, raw)
            with suppress(BadInput, NoSuchField):
                if selector and digest(content.part(selector)) == wanted:
                    return content.part(selector) if self._may_show(content) else None
                if not selector and wanted in (content.digest, content.shown_digest):
                    return content.shown_text if self._may_show(content) else None
        return None

    def _earlier_versions(self, path: str) -> Iterator[bytes]:
        workspace = self._snapshot.workspace
        if now := self._snapshot.files.get(path):  # A file that a step no longer reads may well be as it was.
            yield now.raw
        for copy in reversed(saved_versions(workspace.project, workspace.file_name(path)).values()):
            yield copy.read_bytes()
        for commit in self._git("rev-list", f"-{_COMMITS_SEARCHED}", "HEAD", "--", path).decode().split():
            yield self._git("cat-file", "blob", f"{commit}:./{path}")

    def _git(self, *arguments: str) -> bytes:
        """Return what git prints, or nothing. These commands run no hook or filter, and may fetch nothing."""
        if git := find_program("git"):
            record = self._snapshot.record.original or self._snapshot.record  # Git knows nothing of a working copy.
            folder, environment = record.workspace.folder, {**without_secrets(), "GIT_ALLOW_PROTOCOL": "none"}
            command = [git, "--literal-pathspecs", *arguments]
            with suppress(OSError, subprocess.TimeoutExpired):
                ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=_GIT_SECONDS)
                return ended.stdout
        return b""

    def _may_show(self, content: Content) -> bool:
        """Return whether a version of a file is text that is no secret."""
        return not (content.is_image or content.is_unreadable or self._snapshot.is_secret(content))
