"""A schema's `x-reply-requires`: fields that a model must give, but that a stored file may lack."""

from __future__ import annotations

from dataclasses import replace

from onetask.errors import BadInput, suggest
from onetask.schema.quick import REPLY_REQUIRES
from onetask.workflow.spec import Placed


def split_reply_fields(schema: Placed | None) -> tuple[Placed | None, tuple[str, ...]]:
    """Returns the schema without the keyword, and the fields that it names.

    Only that schema goes into digests and checks, so naming a field here makes no finished work stale.
    """
    if schema is None or REPLY_REQUIRES not in schema.value:
        return schema, ()
    rest, known = dict(schema.value), schema.value.get("properties", {})
    names = rest.pop(REPLY_REQUIRES)
    if not isinstance(names, list):
        raise BadInput(schema.problem(f"{REPLY_REQUIRES} must be a list", "Write it as [NAME].", [REPLY_REQUIRES]))
    for name in (name for name in map(str, names) if name not in known):
        message = f"{REPLY_REQUIRES} names '{name}', which is no property"
        raise BadInput(schema.problem(message, suggest(name, known), [REPLY_REQUIRES]))
    return replace(schema, value=rest), tuple(map(str, names))
