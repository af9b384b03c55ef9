"""The former places of these names, until their importers have moved."""

import sys
from pathlib import Path

from onetask.models.catalog import IN_ECONOMY, Model

__all__ = ["IN_ECONOMY"]
NO_SLOT_LIMIT = sys.maxsize


def at_half_price(model: Model) -> Model:
    return model.at_half_price


def unread_batches(root: Path) -> int:
    from onetask.models import batches

    return batches.unread_batches(root)


def __getattr__(name: str) -> object:
    if name not in ("dispatch", "batch"):
        raise AttributeError(name)
    from onetask.models import batches

    return batches
