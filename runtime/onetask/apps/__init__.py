"""Git, the boot check and an app's judge, behind the interfaces `Repository` and `AppJudging` of `engine/gate.py`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onetask.engine.gate import Apps
    from onetask.engine.snapshot import Snapshot


def apps_for(snapshot: Snapshot, has_browser: bool = True) -> Apps:
    """Return what a run in this workspace needs. `has_browser` is what an earlier `require_machine` found."""
    # They are imported here, since `agents status` uses this package but needs no judge.
    from onetask.apps.judge import SandboxedApps
    from onetask.apps.repository import open_repository
    from onetask.engine.gate import Apps

    return Apps(open_repository(snapshot), SandboxedApps(snapshot, has_browser))
