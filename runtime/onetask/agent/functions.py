"""Makes tools from a caller's Python functions. pydantic writes each one's schema, and checks its arguments."""

import asyncio
import inspect
import json
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import docstring_parser
import pydantic
import pydantic_core

from onetask.errors import BadInput
from onetask.models import ToolSpec
from onetask.tools import Tool, ToolOutcome
from onetask.tools.grant import ALL_TOOLS
from onetask.tools.scope import ToolError

_RESERVED_NAMES = (*ALL_TOOLS, "BashOutput", "KillShell", "web_search", "web_fetch")


def function_tools(functions: Sequence[Callable[..., Any]]) -> list[Tool]:
    """Return a tool for each function. Raises BadInput for one that cannot be described, or whose name is taken."""
    if callable(functions) or isinstance(functions, str):
        raise BadInput("`tools` takes a list of functions, like tools=[look_up].")
    tools: dict[str, Tool] = {}
    for function in functions:
        name = getattr(function, "__name__", "")
        if not callable(function):
            raise BadInput(f"`tools` takes functions, and {function!r} is not one. List built-in tools in the prompt.")
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            hint = "Define it with `def`, and a name of up to 64 ASCII letters, digits and underscores."
            raise BadInput(f"{function!r} has no name that a tool can have. {hint}")
        if name in tools or name in _RESERVED_NAMES or name.startswith("mcp__"):
            owner = "another function in `tools`" if name in tools else "onetask's own tools"
            raise BadInput(f"The name '{name}' is taken by {owner}. Rename the function.")
        tools[name] = _function_tool(name, function)
    return list(tools.values())


def _function_tool(name: str, function: Callable[..., Any]) -> Tool:
    docstring = docstring_parser.parse(inspect.getdoc(function) or "")
    try:
        parameters = _parameters_model(function, {one.arg_name: one.description for one in docstring.params})
        schema = parameters.model_json_schema()
    except (TypeError, ValueError, NameError, pydantic.PydanticUserError) as error:
        why = re.split(r"\.\s|\n", str(error))[0].rstrip(".")
        hint = "Give each parameter a name and a hint that JSON can hold, like str, int, list[str] or a dataclass."
        raise BadInput(f"The function '{name}' cannot be described as a tool: {why}. {hint}") from error
    del schema["title"]

    async def run(given: dict[str, Any], place: str) -> ToolOutcome:
        try:
            checked = parameters.model_validate_json(json.dumps(given))
        except pydantic.ValidationError as error:
            problems = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
            raise ToolError("tool_bad_arguments", why="; ".join(problems)) from error
        arguments = {str(field.alias): getattr(checked, key) for key, field in parameters.model_fields.items()}
        try:
            # A plain function gets a thread, so that it holds up no other agent on the event loop.
            is_async = inspect.iscoroutinefunction(function)
            value = function(**arguments) if is_async else await asyncio.to_thread(_call, function, arguments)
            value = await value if inspect.isawaitable(value) else value
            text = value if isinstance(value, str | None) else pydantic_core.to_json(value, fallback=str).decode()
        except Exception as error:
            raise ToolError("tool_failed", why=f"{type(error).__name__}: {error}") from error
        return ToolOutcome("tool_served", {"text": text, "others": []})

    spec = ToolSpec(name, (docstring.description or "").strip(), schema)
    return Tool(spec, run, is_repeatable=False, checks_itself=True)


def _call(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    try:
        return function(**arguments)
    except StopIteration as error:  # a future cannot hold this one, and would never finish
        raise RuntimeError("StopIteration") from error


def _parameters_model(function: Callable[..., Any], descriptions: dict[str, str | None]) -> type[pydantic.BaseModel]:
    """Return a pydantic model of the function's parameters. Their names are aliases, so that any name is allowed."""
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError("it yields its values, and a tool must return them")
    fields: dict[str, Any] = {}
    for index, (name, parameter) in enumerate(inspect.signature(function, eval_str=True).parameters.items()):
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"its parameter '{name}' cannot be passed by name")
        if parameter.annotation is parameter.empty:
            raise TypeError(f"its parameter '{name}' has no type hint")
        described = [pydantic.Field(description=descriptions[name])] if descriptions.get(name) else []
        hint = Annotated[parameter.annotation, *described, pydantic.Field(alias=name)]  # type: ignore[name-defined]
        fields[f"parameter_{index}"] = hint, ... if parameter.default is parameter.empty else parameter.default
    return pydantic.create_model("Parameters", __config__=pydantic.ConfigDict(extra="forbid"), **fields)
