"""The keys of a workflow that an option may set, and which are filled in as it is read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.library import templates
from onetask.project.source import Where
from onetask.schema import Fault
from onetask.workflow.spec import Placed, flag_of

_SETTABLE = {("when",), ("attempts",), ("rounds",), ("passes",), ("threshold",), ("plateau",), ("app", "view")}
_SETTABLE |= {("repository", "clone")}


@dataclass(frozen=True)
class Settled:
    placed: Placed
    options: dict[tuple[str | int, ...], str | None]  # for each key that was a template, its option if it has just one

    @classmethod
    def of(cls, placed: Placed, values: Mapping[str, Any]) -> Settled:
        """A key whose option is required, and is not given yet, is left out."""
        data, options = placed.value, dict[tuple[str | int, ...], str | None]()
        for where in (where for where in map(tuple, placed.templated) if where in _SETTABLE):
            try:
                templates.vet(text := placed.at(*where).value, values)
                names = templates.names_in(text)
                is_known = all(values[name] is not None for name in names)
                data = templates.fill(data, [where], values) if is_known else _without(data, where)
            except templates.TemplateMistake as mistake:
                raise BadInput(placed.problem(mistake.message, mistake.hint, where)) from mistake
            options[where] = next(iter(names)) if len(names) == 1 else None
        return cls(Placed(placed.source, placed.where, data) if options else placed, options)

    def blame(self, fault: Fault, chosen: Mapping[str, Any]) -> Problem | str:
        """The flag, if the value came from one."""
        if (option := self.options.get(tuple(fault.where))) is not None and option in chosen:
            return f"{flag_of(option)} {fault.problem.rstrip('.')}. {fault.hint}".strip()
        return self.placed.problem(fault.message, fault.hint, fault.where)


def _without(data: dict[Any, Any], where: Where) -> dict[Any, Any]:
    if len(where) > 1:
        return {**data, where[0]: _without(data[where[0]], where[1:])}
    return {key: value for key, value in data.items() if key != where[0]}
