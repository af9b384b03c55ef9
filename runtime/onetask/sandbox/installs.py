"""Has Python import the copy of a project that is in the working folder, and not the user's installed original.

An editable install is a file among Python's libraries that names the original's folder. A command is shown that file
with the copy's folder in its place. PYTHONPATH names the copy too, for other installs and where nothing can be mounted.
"""

import os
import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from glob import glob
from pathlib import Path

from onetask.project.paths import read_unless_link, sorted_entries
from onetask.sandbox import Area
from onetask.sandbox.toolchains import toolchains

_DEPTH = 3  # how far below the working folder a copy is looked for
_FINDER = re.compile(r"__editable__.*\.py|_editable_impl_.*\.py")
_PATH_LINE = re.compile(r"(?m)^(/.*?)[ \t\r]*$")
_QUOTED_PATH = re.compile(r"""(?<=['"])(/[^'"\n]+)(?=['"])""")
# Any project may have these, so they do not show that two folders are the same project.
_COMMON = re.compile("src|lib|tests?|docs?|scripts|tools|examples|benchmarks|setup|conftest|noxfile")
_NOT_ENTERED = ("node_modules", "__pycache__", "site-packages", "venv", "build", "dist")
_parse_toml = lru_cache(maxsize=32)(tomllib.loads)  # every command reads the same few files


def redirect_imports(area: Area) -> tuple[dict[Path, str], list[Path]]:
    """Returns the text to show in place of each install's file, and the folders to put on PYTHONPATH."""
    rewritten, python_path, copies = dict[Path, str](), list[Path](), _Copies(area)

    def moved(path: re.Match[str], is_module: bool) -> str:
        original = Path(path[1])
        module = original.parent if original.name == "__init__.py" else original
        folder = module.parent if is_module else original
        if folder.resolve().is_relative_to(area.root):
            return path[0]
        named = copies.by_name(folder)
        if (copy := named or copies.by_modules(folder, original.relative_to(folder).parts[:1])) is None:
            return path[0]
        python_path.append(copy)
        # A folder that only shares modules may be no copy. It goes first, and the original still supplies the rest.
        return str(copy / original.relative_to(folder)) + ("" if named or is_module else f"\n{original}")

    for library in _libraries(area):
        names = [entry.name for entry in sorted_entries(library)]
        for name in names:
            if name.endswith(".pth") or _FINDER.fullmatch(name):
                text, is_finder = read_unless_link(library / name), name.endswith(".py")
                new = (_QUOTED_PATH if is_finder else _PATH_LINE).sub(lambda one: moved(one, is_finder), text)  # noqa: B023
                rewritten |= {library / name: new} if new != text else {}
        if copies.projects and not library.is_relative_to(area.root):
            records = (one for one in names if one.endswith((".dist-info", ".egg-info")))
            installed = {_normalize_name(one.partition("-")[0]) for one in records}
            python_path += [_import_folder(copy) for name, copy in copies.projects.items() if name in installed]
    return rewritten, list(dict.fromkeys(python_path))


class _Copies:
    """The folders of the working folder that could be a copy of an installed project."""

    def __init__(self, area: Area) -> None:
        self._root, self._written = area.root, [*area.writable.folders, *area.writable.files]

    def by_name(self, original: Path) -> Path | None:
        """Returns the counterpart of an installed folder in the project of the same name."""
        name, top = _project_of(original)
        if name is None or (copy := self.projects.get(name)) is None:
            return None
        # In setuptools' strict mode it is a tree of links, and those in a copy lead to the original.
        return _import_folder(copy) if original.name.startswith("__editable__") else copy / original.relative_to(top)

    def by_modules(self, original: Path, modules: Sequence[str]) -> Path | None:
        """Returns the folder that has the most of these modules of an installed folder, or of all if none is named.

        Between two projects with different names only packages count, since both may well have a `main.py`.
        """
        modules = modules or [entry.name for entry in sorted_entries(original)]
        stems = {one.removesuffix(".py") for one in modules if not one.startswith((".", "_"))}
        own = {one for one in stems if not _COMMON.fullmatch(one) and _has_module(original, one)}
        is_named, shared = bool(_project_of(original)[0]), {}
        for folder, names in self._folders.items():
            common = own & {name.removesuffix(".py") for name in names if "__init__.py" not in names}
            if is_named and any(map(folder.is_relative_to, self.projects.values())):
                common = {one for one in common if (folder / one).is_dir()}
            shared[folder] = sum(_has_module(folder, one) for one in common)
        return max(shared, key=shared.__getitem__) if any(shared.values()) else None

    @cached_property
    def projects(self) -> dict[str, Path]:
        return {
            name: folder
            for folder, names in reversed(self._folders.items())
            if {"pyproject.toml", "setup.cfg", "setup.py"}.intersection(names) and (name := _project_name(folder))
        }

    @cached_property
    def _folders(self) -> dict[Path, list[str]]:
        """Each candidate folder with the names in it: first those where the command may write, then the nearest."""
        found, waiting = {}, [(self._root, 0)]
        for folder, depth in waiting:
            entries = sorted_entries(folder)
            found[folder] = [one.name for one in entries]
            below = (one for one in entries if one.name[0] != "." and one.name not in _NOT_ENTERED)
            if depth < _DEPTH and "__init__.py" not in found[folder]:
                waiting += [(Path(one), depth + 1) for one in below if one.is_dir(follow_symlinks=False)]
        near = {above for one in self._written for above in one.parents}
        starts = tuple(f"{one}{os.sep}" for one in self._written)
        written = {one: names for one, names in found.items() if one in near or f"{one}{os.sep}".startswith(starts)}
        return written | found


def _libraries(area: Area) -> list[Path]:
    """Returns the `site-packages` of each Python on PATH, and of each virtual environment in or near the project."""
    folders = [*toolchains(area.root), Path("/usr/lib"), Path("/usr/local/lib"), Path.home() / ".local/lib"]
    folders += [Path(one).parent / "lib" for one in os.environ.get("PATH", "").split(os.pathsep) if one.startswith("/")]
    for versions in [one for one in folders if one.name in ("versions", "installs")]:
        folders += _glob(versions, "*/lib", "*/*/lib")
    for top in (area.project, area.root):
        marks = _glob(top, "*/pyvenv.cfg", "*/.venv/pyvenv.cfg", "*/venv/pyvenv.cfg")
        folders += [mark.with_name("lib") for mark in marks]
    libs = dict.fromkeys(one for one in folders if one.name == "lib")
    found = (one for lib in libs for one in _glob(lib, "python3*/site-packages", "python3*/dist-packages"))
    return list(dict.fromkeys(one.resolve() for one in found))


def _glob(folder: Path, *patterns: str) -> list[Path]:
    return [folder / one for pattern in patterns for one in glob(pattern, root_dir=folder, include_hidden=True)]  # noqa: PTH207


def _import_folder(project: Path) -> Path:
    return project / "src" if (project / "src").is_dir() else project


def _has_module(folder: Path, name: str) -> bool:
    return os.path.isfile(folder / name / "__init__.py") or os.path.isfile(folder / f"{name}.py")  # noqa: PTH113


def _project_of(folder: Path) -> tuple[str | None, Path]:
    """Returns the name and the top folder of the project that this folder is in."""
    return next(((name, top) for top in (folder, *folder.parents[:2]) if (name := _project_name(top))), (None, folder))


def _project_name(folder: Path) -> str | None:
    with suppress(tomllib.TOMLDecodeError, AttributeError):
        settings = _parse_toml(read_unless_link(folder / "pyproject.toml"))
        if name := (settings.get("project") or settings.get("tool", {}).get("poetry", {})).get("name"):
            return _normalize_name(str(name))
    older = read_unless_link(folder / "setup.cfg") + read_unless_link(folder / "setup.py")
    named = re.search(r"""(?m)(?:^name\s*=\s*|\bname\s*=\s*["'])([\w.-]+)""", older)
    return _normalize_name(named[1]) if named else None


def _normalize_name(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
