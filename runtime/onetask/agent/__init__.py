"""Runs one agent. Start with `loop.invoke_subagent`, through which every model call goes."""

from onetask.agent.assignment import Assignment
from onetask.agent.call import Attachment, Environment, Result, Reuse, Task
from onetask.agent.session import Session
from onetask.models import Usage

__all__ = ["Assignment", "Attachment", "Environment", "Result", "Reuse", "Session", "Task", "Usage"]
