"""The ways to reach a model, behind one protocol. Every call goes through a `gateway.Gateway`."""

from onetask.models.catalog import Catalog, Model, has_claude_credentials
from onetask.models.protocol import Block, Message, Reply, Request, ToolSpec, Usage

__all__ = ["Block", "Catalog", "Message", "Model", "Reply", "Request", "ToolSpec", "Usage", "has_claude_credentials"]
