"""Finding and reading what lies under `prompts/`."""

from onetask.library.library import Library
from onetask.library.prompt import Prompt

__all__ = ["Library", "Prompt"]
