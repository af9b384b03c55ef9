"""Copies the built-in files into a project, and notices when an original has changed since it was copied."""

from onetask.errors import Problem
from onetask.library import ORIGINS, Library
from onetask.project import BRIEF, Project, starter_folder
from onetask.project.files import FORMAT, digest_file, write_atomic
from onetask.project.paths import walk_files
from onetask.project.source import stable_yaml

EXAMPLES = ("example", "motion")
_PREAMBLE = "# The digest of each built-in file when `agents init` copied it. `agents check` compares them.\n"


def copy_starter_files(library: Library) -> tuple[list[str], list[str]]:
    """Copies each built-in file that the project lacks. Returns the names of those made, and of those kept."""
    root, starter, origins = library.project.root, starter_folder(), library.origins()
    prompts = [f"prompts/{name}" for name in walk_files(library.built_in)]
    briefs = [f"workspaces/{path.stem}/{BRIEF}" for path in sorted(library.built_in.glob("workflows/*.yaml"))]
    made, kept = [], []
    for name in (*prompts, *briefs, "gates/README.md", "comments/README.md"):
        if (root / name).exists() or (root / name).is_symlink():
            kept.append(name)
        elif (starter / name).is_file():
            write_atomic(root / name, (starter / name).read_bytes())
            made.append(name)
    if copied := {name: digest_file(starter / name) for name in made if name in prompts}:
        write_atomic(root / ORIGINS, _PREAMBLE + stable_yaml({"format": FORMAT, "copies": {**origins, **copied}}))
    return made, kept


def has_example(project: Project, example: str) -> bool:
    """Returns whether the project has any part of a workspace with the example's name."""
    return any((project.root / place).exists() for place in _places(example))


def copy_example(project: Project, example: str = "example") -> list[str]:
    """Copies a finished example with its record and verdicts, unless the project has any part of it."""
    if has_example(project, example):
        return []
    starter, (record, *folders) = starter_folder(), _places(example)
    names = [record, *(f"{folder}/{name}" for folder in folders for name in walk_files(starter / folder))]
    for name in names:
        write_atomic(project.root / name, (starter / name).read_bytes(), synced=False)
    return names


def _places(example: str) -> list[str]:
    """Returns the names of an example's record, and then of its folders."""
    tops = ("workspaces", "gates", "comments/gates", "comments/workspaces")
    return [f"workspaces/{example}.record.jsonl", *(f"{top}/{example}" for top in tops)]


def outdated_copies(library: Library) -> list[Problem]:
    """Returns a warning for each copy whose original has changed."""
    found = []
    for name, copied in library.origins().items():
        original = starter_folder() / name
        latest, own = digest_file(original), digest_file(library.project.root / name)
        if own is None or latest in (None, copied, own):
            continue
        if own == copied:
            hint = "You have not edited your copy: delete it and run `agents init` to take the new one."
        else:
            hint = f"Compare yours with {original}, then set its line in {ORIGINS} to {latest}."
        found.append(Problem(name, None, "the built-in file has changed since this copy was made", hint))
    return found
