"""The tools that an agent may be given, and the limits within which they work."""

from onetask.tools.scope import Refused, Scope
from onetask.tools.toolbox import Toolbox, can_write, granted, image_block, unknown_tools

__all__ = ["Refused", "Scope", "Toolbox", "can_write", "granted", "image_block", "unknown_tools"]
