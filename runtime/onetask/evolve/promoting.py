"""A person's word on a change. Nothing else touches a live prompt or skill."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from onetask.errors import BadInput
from onetask.evals.bundles import Bundle
from onetask.evolve.ledger import DISCARDED, PROMOTE, PROMOTED, Change, Ledger
from onetask.evolve.targets import NO_VERSION, SKILL, Target, draft_of, keep, kept, version_of
from onetask.library import Library
from onetask.project.files import read_text, storable, write_atomic
from onetask.project.layout import EVOLVE
from onetask.project.lines import Line
from onetask.project.source import Source
from onetask.review.comments import as_text

CHANGELOG = f"{EVOLVE}/CHANGELOG.md"
_HEADING = "# Changes to prompts and skills\n\n`agents improve --rollback NAME VERSION` restores any of these.\n\n"


@contextmanager
def holding(ledger: Ledger, name: str) -> Iterator[None]:
    with ledger.project.alone(f"evolve/{name}", name):
        ledger.refresh()
        yield


def require_open(change: Change) -> None:
    if change.is_closed:
        raise BadInput(f"{change.name} has been {change.stage} already.")


def require_same_parent(change: Change, target: Target, or_else: Bundle | None = None) -> None:
    """`or_else` is a version that a crash may have left half in place."""
    live, parent = target.live().digests(), kept(change.ledger.project, change.opening["parent"]).digests()
    other = parent if or_else is None else or_else.digests()
    if any(live.get(path) not in (parent.get(path), other.get(path)) for path in {*live, *parent}):
        began = f"{EVOLVE}/versions/{change.opening['parent']}/"
        undo = f"put it back as it is in {began}" if parent else "move it away"
        discard = f"evolve discard {change.name}" if change.is_draft else f"improve {change.name} --discard"
        raise BadInput(
            f"{change.place} has changed since {change.name} began, and is not overwritten. "
            f"Either {undo}, or begin anew after: agents {discard}"
        )


@dataclass(frozen=True)
class Word:
    ledger: Ledger
    library: Library
    author: str
    note: str = ""

    def promote(self, change: Change, anyway: bool = False) -> Line:
        with holding(self.ledger, change.name), self.ledger.project.lock("live-prompts"):
            require_open(change)
            target, files = Target(self.library, change.place), self._to_promote(change, anyway)
            require_same_parent(change, target, files)
            trial = change.trials.get(version_of(files), {}).get("outcome")
            parent = kept(self.ledger.project, change.opening["parent"])
            return self._replace(PROMOTED, target, parent, files, change=change.name, trial=trial)

    def discard(self, change: Change) -> None:
        with holding(self.ledger, change.name):
            require_open(change)
            change.add(DISCARDED, author=self.author, note=storable(self.note))

    def deprecate(self, target: Target) -> Line:
        with self.ledger.project.lock("live-prompts"):
            if not (target.is_skill and (live := target.live())):
                hint = "To undo a change to a prompt, use `agents improve --rollback`; for a draft, `discard`."
                raise BadInput(f"{target.place} is not a live skill. {hint}")
            return self._replace("deprecated", target, live, Bundle())

    def roll_back(self, target: Target, number: int | None) -> Line:
        """With no number, it undoes the last change. With one, what it replaces becomes a version too."""
        with self.ledger.project.lock("live-prompts"):
            lineage, known, live = self.ledger.lineage(target.place), numbered(self.ledger, target.place), target.live()
            if not lineage:
                raise BadInput(f"Nothing has been promoted to {target.place}, so there is nothing to roll back.")
            listing = f"See them: agents improve {target.name if target.is_skill else target.place} --history"
            if number is None and version_of(live) != lineage[-1]["version"]:
                hint = "Name a version to restore all the same, and yours is kept as another."
                raise BadInput(f"{target.place} has been edited since, and is not overwritten. {hint} {listing}")
            if number is not None and number not in known.values():
                raise BadInput(f"{target.place} has no version {number}. {listing}")
            version = lineage[-1]["parent"] if number is None else next(one for one in known if known[one] == number)
            if version == version_of(live):
                raise BadInput(f"{target.place} is at version {known[version]} already.")
            return self._replace("rolled_back", target, live, kept(self.ledger.project, version))

    def _to_promote(self, change: Change, anyway: bool) -> Bundle:
        tried = change.last("tried")
        if not change.is_draft:
            if change.stage != PROMOTE:
                raise BadInput(
                    f"{change.name} has no candidate that passed its trial. See: agents improve {change.name}"
                )
            return kept(self.ledger.project, tried["candidate"])
        files = draft_of(change)
        if not (text := files[SKILL].text) or not Source(f"{change.address}/{SKILL}", text).split()[1].text.strip():
            raise BadInput(f"{change.address}/{SKILL} has no instructions. Write them, or discard it.")
        outcome = change.trials.get(version_of(files), {}).get("outcome")
        if change.trials and outcome != PROMOTE and not anyway:
            why = f"ended its trial in {outcome}" if outcome else "was edited after its trial"
            raise BadInput(f"{change.name} {why}. To promote it without evidence, add --anyway.")
        return files

    def _replace(self, kind: str, target: Target, old: Bundle, new: Bundle, **more: object) -> Line:
        """Both versions are kept first, so a crash loses nothing and the same command finishes it."""
        parent, version = (keep(self.ledger.project, one) for one in (old, new))
        target.put(new)
        said = {"target": target.place, "parent": parent, "version": version, "diff": target.diff(old, new)}
        line = self.ledger.add(kind, **more, **said, author=self.author, note=storable(self.note))
        self._bring_changelog_up_to_date()
        return line

    def _bring_changelog_up_to_date(self) -> None:
        """It only adds, so a person may write there too."""
        path = self.ledger.project.root / CHANGELOG
        text = read_text(path, CHANGELOG).rstrip("\n") + "\n" if path.is_file() else _HEADING
        lines = self.ledger.of_kind("promoted", "deprecated", "rolled_back")
        rows = (f"- {line['at']} {as_text(line['target'])}: {as_text(story(self.ledger, line))}\n" for line in lines)
        write_atomic(path, text + "".join(row for row in rows if row not in text))


def numbered(ledger: Ledger, place: str) -> dict[str, int]:
    """Its versions, in the order in which they were first live. 0 is its absence."""
    versions = dict.fromkeys(line[key] for line in ledger.lineage(place) for key in ("parent", "version"))
    real = (one for one in versions if one != NO_VERSION)
    return {**({NO_VERSION: 0} if NO_VERSION in versions else {}), **{one: n for n, one in enumerate(real, 1)}}


def story(ledger: Ledger, line: Line) -> str:
    known = numbered(ledger, line["target"])
    old, new = (f"version {known[line[key]]}" if known[line[key]] else "no skill" for key in ("parent", "version"))
    said = f"{old} to {new}, {line['kind'].replace('_', ' ')} by {line['author'] or 'a person'}."
    if change := ledger.changes.get(line.get("change", "")):
        opening = change.opening
        origin = f"a model's draft for {opening['step']}" if change.is_draft else f'asked as "{opening["request"]}"'
        trial = f"its trial said {line['trial']}" if line.get("trial") else "it had no trial"
        said += f" From {change.name}, {origin}; {trial}."
    return f"{said} {line['note']}".strip()
