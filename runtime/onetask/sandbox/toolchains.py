"""What a confined command is given of the machine: the system, the toolchains on PATH, and a few variables."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/nix", "/gnu")
_PROGRAM_FOLDERS = ("bin", "sbin", "shims", "condabin")
# What a toolchain keeps beside its programs. Not the whole prefix: `~/.cargo` holds credentials, for one.
_PARTS = (
    *_PROGRAM_FOLDERS,
    *("lib", "lib64", "libexec", "include", "share", "ssl", "conf", "pyvenv.cfg", "site-packages"),
    *("versions", "version", "installs", "plugins", "pyenv.d", "rbenv.d", "Cellar", "opt", "node_modules"),
)
_GO_PARTS = ("go.env", "VERSION", "pkg", "src")
_VARIABLES = re.compile(
    r"PATH|LANG|LANGUAGE|LC_[A-Z]+|TZ|USER|LOGNAME|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME|GOROOT|NVM_DIR|RUSTUP_HOME"
    r"|(PYENV|RBENV)_(ROOT|VERSION)|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|PIP_CERT|(REQUESTS|CURL)_CA_BUNDLE"
)
_KEY_FILES = (
    *("GOOGLE_APPLICATION_CREDENTIALS", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"),
    *("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
)
_PROXY_VARIABLES = re.compile(r"(https?|no|all)_proxy|PIP_INDEX_URL|NPM_CONFIG_REGISTRY", re.I)


def environment(network: bool) -> dict[str, str]:
    """Returns the variables that a command is given: only those known to be harmless, since a key can have any name.

    An address with `@` is left out, since it may hold a password.
    """
    kept = {
        name: value
        for name, value in os.environ.items()
        if _VARIABLES.fullmatch(name) or (network and _PROXY_VARIABLES.fullmatch(name) and "@" not in value)
    }
    return {**kept, "TERM": "dumb", "PAGER": "cat", "PYTHONDONTWRITEBYTECODE": "1"}


def toolchains(root: Path) -> tuple[Path, ...]:
    """Returns the places outside the system's folders that the programs on PATH need in order to run."""
    found = _toolchains(os.environ.get("PATH", ""), Path.home().resolve(), root)
    # An agent may have made a link in its own folder since, and to show that would be to show where it leads.
    return tuple(one for one in found if not one.is_relative_to(root) or one.resolve() == one)


@lru_cache(maxsize=16)
def _toolchains(path: str, home: Path, root: Path) -> tuple[Path, ...]:
    too_wide = {str(one) for one in (home, *home.parents, root, *root.parents)}

    def is_too_wide(place: Path) -> bool:
        return os.path.realpath(place) in too_wide

    def is_in_system(place: Path) -> bool:
        return "".join(place.parts[:2]) in SYSTEM and not place.is_relative_to(home)

    listed = [Path(os.path.normpath(one)) for one in path.split(os.pathsep) if Path(one).is_absolute()]
    folders = [one for one in listed if os.path.isdir(one) and not is_too_wide(one) and not is_in_system(one)]  # noqa: PTH112
    # An agent can make links in its own folder, so from there they are followed only to a Python.
    pythons = [hop for hop in _link_targets(root / ".venv/bin") if hop.name.startswith("python")]
    folders += [hop.parent for hop in pythons if hop.parent.name == "bin" and not hop.is_relative_to(root)]
    found: list[Path] = []
    for folder in folders:  # it grows: a linked program's own folder may hold a linked interpreter
        hops = [hop for hop in _link_targets(folder) if not is_in_system(hop)]
        folders += {hop.parent for hop in hops if hop.parent.name in _PROGRAM_FOLDERS} - {*folders}
        found += [folder, *(() if is_too_wide(folder.parent) else _installed_beside(folder))]
        found += () if folder.is_relative_to(root) else hops
    found = list(filter(os.path.exists, set(found)))
    found += [one.resolve() for one in found if not one.is_relative_to(root)]
    kept = {one for one in found if not is_too_wide(one) and not is_in_system(one)}
    return tuple(sorted(one for one in kept if kept.isdisjoint(one.parents)))


def _installed_beside(folder: Path) -> list[Path]:
    """Returns the other folders of the toolchain whose programs are in this one."""
    prefix = folder.parent
    if folder.name not in _PROGRAM_FOLDERS:
        return []
    if prefix.name == ".local":  # its `share` holds keyrings and histories
        return [prefix / "lib"]
    if prefix.name == ".cargo":
        return [prefix.with_name(".rustup")]
    return [prefix / part for part in (*_PARTS, *(_GO_PARTS if os.path.exists(prefix / "go.env") else ()))]  # noqa: PTH110


def _link_targets(folder: Path) -> Iterator[Path]:
    """Yields every step from each linked program to its file, as from a virtual environment's Python to a real one."""
    with suppress(OSError):
        for hop in folder.iterdir():
            if hop.is_symlink() and hop.is_file() and os.access(hop, os.X_OK):
                while hop.is_symlink():
                    yield (hop := Path(os.path.normpath(hop.parent / hop.readlink())))


@lru_cache(maxsize=1)
def system_secrets() -> tuple[Path, ...]:
    """Returns what /etc keeps from other users, which root could read, and the files in which people export keys."""
    found = [path for path in (Path("/etc/environment"), Path("/etc/profile.d")) if path.exists()]
    for folder, folders, names in os.walk("/etc"):
        for name in [*folders, *names]:
            with suppress(OSError):
                if not os.lstat(f"{folder}/{name}").st_mode & stat.S_IROTH:
                    found.append(Path(folder, name))
                    folders[:] = [one for one in folders if one != name]
    return tuple(one for one in found if not one.is_symlink() and set(found).isdisjoint(one.parents))


@lru_cache(maxsize=1)
def answer_keys() -> tuple[Path, ...]:
    """Returns an installed onetask's suites and studies. They lie among Python's libraries, which a command sees."""
    starter = Path(__file__).resolve().parents[1] / "starter"
    return tuple(one for one in (starter / "suites", starter / "studies") if one.is_dir())


def cloud_secrets() -> list[Path]:
    """Returns the files with which the run signs in to a cloud. People often keep one in their working folder."""
    named = (os.path.expanduser(value) for name in _KEY_FILES if (value := os.environ.get(name)))  # noqa: PTH111
    return [Path(one).resolve() for one in named if os.path.isfile(one)]  # noqa: PTH113


def home_secrets(root: Path) -> list[Path]:
    """Returns the home's hidden files, where its keys are, if the working folder contains the home."""
    home = Path.home().resolve()
    hidden = {one.resolve() for one in home.glob(".*") if one.exists()} if home.is_relative_to(root) else set()
    return [one for one in hidden if root in one.parents and hidden.isdisjoint(one.parents)]
