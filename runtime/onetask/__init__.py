"""The public Python surface. Every other module is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from onetask.errors import BadInput, OnetaskError, Stopped

if TYPE_CHECKING:
    from onetask.agent import Result, Usage
    from onetask.agent.loop import invoke_subagent

__all__ = ["BadInput", "OnetaskError", "Result", "Stopped", "Usage", "invoke_subagent"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `agents --help` does not pay for them.
    if name in __all__:
        return getattr(import_module("onetask.agent.loop" if name == "invoke_subagent" else "onetask.agent"), name)
    raise AttributeError(f"module 'onetask' has no attribute '{name}'")
