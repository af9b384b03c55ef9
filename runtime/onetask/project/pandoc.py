"""Runs pandoc, which reads RTF and converts equations. It may read no file, and has limits on memory and time."""

import subprocess
from importlib.util import find_spec
from pathlib import Path

from onetask.project import limits

_OUT_OF_MEMORY = 251


def pandoc(raw: bytes, source: str, target: str, *options: str, seconds: float = limits.DOCUMENT_SECONDS) -> bytes:
    """Converts a document from one of pandoc's formats to another. Raises `SubprocessError` if pandoc cannot."""
    package = find_spec("pypandoc")
    if package is None or package.origin is None:
        raise ImportError("pypandoc-binary is not installed")
    program = Path(package.origin).with_name("files") / "pandoc"  # not one on PATH, whose version is unknown
    heap = ["+RTS", f"-M{limits.DOCUMENT_MEMORY_BYTES * 7 // 8}", "-RTS"]
    command = [str(program), *heap, "--sandbox", "--wrap=none", f"--from={source}", f"--to={target}"]
    done = subprocess.run([*command, *options], input=raw, capture_output=True, timeout=seconds, check=False)
    if done.returncode == _OUT_OF_MEMORY:
        raise MemoryError
    done.check_returncode()
    return done.stdout
