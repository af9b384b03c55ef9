"""The Skill tool, which gives an agent a skill's instructions, and then its files, each when the agent asks."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from onetask.errors import Problem, relative_path, suggest
from onetask.library import Library
from onetask.library.discovery import Skill
from onetask.library.prompt import Prompt
from onetask.models import ToolSpec
from onetask.project.paths import walk_files
from onetask.schema import object_schema
from onetask.tools import NUMBER, TEXT, Tool, ToolOutcome, files
from onetask.tools.grant import Grant
from onetask.tools.scope import Scope, ToolError

_SCHEMA = object_schema("skill", skill=TEXT, args=TEXT, file=TEXT, offset=NUMBER)
_MOST_FILES = 200


def skills_of(agent: Prompt, grant: Grant, library: Library, warn: Callable[[Problem], None]) -> dict[str, Skill]:
    """Returns the skills that an agent may use, and warns of those that it names but that were not found."""
    if "Skill" not in grant.tools:
        return {}
    known = library.skills.by_name
    for problem in library.skills.unreadable:
        warn(problem)
    for name in (name for name in agent.skills or () if name not in known):
        hint = suggest(name, known) or f"Put it in prompts/skills/{name}/SKILL.md."
        warn(agent.problem(["skills"], f"runs without the skill '{name}', which was not found", hint))
    wanted = [name for name in known if known[name].is_offered] if agent.skills is None else agent.skills
    permitted = (name for name in wanted if all(limit.permits(name) for limit in grant.tools["Skill"]))
    return {name: known[name] for name in permitted if name in known}


def skill_tool(skills: Mapping[str, Skill], scope: Scope, library: Library) -> Tool:
    return Tool(ToolSpec("Skill", library.message("about_skill"), _SCHEMA), partial(_run, skills, scope))


def _run(skills: Mapping[str, Skill], scope: Scope, arguments: dict[str, Any], call_id: str) -> ToolOutcome:
    if (skill := skills.get(arguments["skill"].removeprefix("/"))) is None:
        raise ToolError("tool_no_skill", name=arguments["skill"], known=list(skills))
    skill_scope = Scope(skill.folder, secrets=scope.secrets)
    is_hidden = skill_scope.hidden_test()
    names = [name for name in walk_files(skill.folder) if name != "SKILL.md" and not is_hidden(skill.folder / name)]
    names = names[:_MOST_FILES]
    if file := arguments.get("file"):
        try:
            return files.read(skill_scope, file, arguments.get("offset", 1))
        except ToolError as error:
            if error.message not in ("tool_no_file", "tool_outside"):
                raise
            raise ToolError("tool_no_skill_file", path=file, files=names) from error
    body = skill.body.replace("$ARGUMENTS", arguments["args"]) if "args" in arguments else skill.body
    folder = relative_path(skill.folder, scope.root)
    body = body.replace("${CLAUDE_SKILL_DIR}", folder).replace("{baseDir}", folder)
    return ToolOutcome("tool_skill", {"body": body, "files": names, "folder": folder})
