"""Runs one agent. Start with `loop.invoke_subagent`, through which every model call goes."""

from onetask.agent.call import Attachment, Environment, Result, Reuse, Task
from onetask.agent.session import Session
from onetask.models import Usage

__all__ = ["Attachment", "Environment", "Result", "Reuse", "Session", "Task", "Usage"]
