"""Lets finished work stand when its workflow's `version` is raised, so that better prompts do not buy it again.

Only the workflow's own side of each digest moves: its prompts, tasks, schemas and checks. Work that was out of date
because a file or the model had changed still is.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

from onetask.engine.snapshot import Snapshot
from onetask.library import Library
from onetask.project import SOURCES
from onetask.project.content import Content
from onetask.store import lines
from onetask.store.files import Files
from onetask.store.record import saved_versions
from onetask.workflow.expand import Expansion, Unit
from onetask.workflow.spec import Entry, Gate, Step


def carry_over(snapshot: Snapshot, behind: Collection[str]) -> None:
    """Take the work of these steps and gates as made under the present version. One that is broken waits."""
    record, past = snapshot.record, _Past(snapshot)
    units = [unit for key, unit in past.units.items() if key in behind and unit.is_whole]
    paths = {unit.key: {*unit.needs, *unit.writes} for unit in units}
    when_made, when_checked = record.files_when_made(paths), record.files_when_checked(paths)
    users_own = cache(lambda entry: _users_own(snapshot.session.library, entry))
    # With nothing broken or still to be listed, a key that is no unit's has left the work.
    departed = set(behind) - past.units.keys() if all(unit.is_whole for unit in past.units.values()) else ()
    steps: dict[str, lines.Digests] = {key: {} for key in sorted(departed)}
    gates: dict[str, lines.Digests] = {}
    checks = {}
    for unit in units:
        key, checked = unit.key, when_checked.get(unit.key, {})
        then = past.as_it_was(unit, when_made.get(key, checked)) or unit
        if isinstance(unit.entry, Gate):
            kept, last = record.kept_verdicts.get(key), snapshot.verdicts(key)[-1:]
            earlier = {*(one.prompt for one in last), *([kept.prompt] if kept else []), *record.same_judge.get(key, ())}
            gates[key] = {} if users_own(unit.entry) else dict.fromkeys(sorted(earlier), then.judge_digest)
            continue
        steps[key] = {name: one for name, one in then.made_from.items() if name not in users_own(unit.entry)}
        files = {content.path: content.digest for content in snapshot.outputs(unit)}
        inputs = record.wrote[key].inputs if key in record.wrote else ()
        has_lost_a_source = any(one.startswith(SOURCES) and not snapshot.files.get(one) for one in inputs)
        if files.items() <= checked.items() and not has_lost_a_source and (as_checked := past.as_it_was(unit, checked)):
            checks[key] = as_checked.digest_as_checked(files)
    if steps or gates:
        record.stage(lines.Versioned(version=snapshot.workflow.version, steps=steps, checks=checks, gates=gates))


@dataclass(frozen=True)
class _FilesAsTheyWere:
    now: Files
    earlier: dict[str, Content]

    def names(self) -> Sequence[str]:
        return self.now.names()

    def get(self, path: str) -> Content | None:
        return self.earlier.get(path) or self.now.get(path)


class _Past:
    """Fills in today's templates from earlier files, since a value that a task takes from one may have changed too."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._units_with = cache(self._expand)
        self.units = self._units_with(frozenset())

    def as_it_was(self, unit: Unit, digests: lines.Digests) -> Unit | None:
        """Return a unit as these versions of files would have it.

        A new clone has no history. Today's version then serves, unless no run has seen it, in which case this is None.
        """
        now = {path: self._snapshot.files.get(path) for path in digests if path not in unit.writes}
        changed = frozenset((path, digests[path]) for path, one in now.items() if one and one.digest != digests[path])
        then = self._units_with(changed).get(unit.key)
        return then if then and then.is_whole else None

    def _expand(self, changed: frozenset[tuple[str, str]]) -> dict[str, Unit]:
        snapshot, workspace, earlier = self._snapshot, self._snapshot.workspace, {}
        for path, digest in changed:
            if copy := saved_versions(workspace.project, workspace.file_name(path)).get(digest):
                earlier[path] = Content(path, copy.read_bytes())
            elif not ((now := snapshot.files.get(path)) and snapshot.record.has_seen(now)):
                return {}
        files = _FilesAsTheyWere(snapshot.files, earlier)
        expansion = Expansion(snapshot.workflow, snapshot.settings.options, files, snapshot.record.left_behind)
        return {unit.key: unit for unit in expansion.units()}


def _users_own(library: Library, entry: Entry) -> list[str]:
    """Name the prompt and the schema that a user has put under a built-in workflow, whose version cannot cover them."""
    if not library.is_built_in(entry.placed.source):
        return []
    prompts = [part.source.name for part in entry.agent.parts]
    is_built_in = all(name.startswith("prompts/") and library.is_built_in(library.source(name)) for name in prompts)
    has_own_schema = isinstance(entry, Step) and entry.schema and not library.is_built_in(entry.schema.source)
    return [*([] if is_built_in else [entry.agent.file]), *(["the schema"] if has_own_schema else [])]
