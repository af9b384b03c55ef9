"""onetask runs agents, and workflows whose work is checked, judged and approved.

The names here and those in `onetask.events` are public. Every other module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from onetask.errors import BadInput, MissingRequirement, OnetaskError, Problem, Remedy, Stopped

if TYPE_CHECKING:
    from onetask.agent import Result, Usage
    from onetask.agent.loop import invoke_subagent
    from onetask.api import Entry, FileChange, Plan, Revision, RunResult, Waiting, Workspace, WorkspaceStatus
    from onetask.sandbox import Consent
    from onetask.store.verdicts import Finding

__all__ = [
    "BadInput",
    "Consent",
    "Entry",
    "FileChange",
    "Finding",
    "MissingRequirement",
    "OnetaskError",
    "Plan",
    "Problem",
    "Remedy",
    "Result",
    "Revision",
    "RunResult",
    "Stopped",
    "Usage",
    "Waiting",
    "Workspace",
    "WorkspaceStatus",
    "invoke_subagent",
]

# They are imported on first use, so that `agents --help` does not pay for them.
_MODULES = {"Consent": "sandbox", "Result": "agent", "Usage": "agent", "invoke_subagent": "agent.loop"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'onetask' has no attribute '{name}'")
    return getattr(import_module(f"onetask.{_MODULES.get(name, 'api')}"), name)
