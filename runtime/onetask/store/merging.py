"""TRANSITIONAL."""

from onetask.store.workspaces import merge_notice, resolve_conflicts

__all__ = ["merge_notice", "resolve_conflicts"]
