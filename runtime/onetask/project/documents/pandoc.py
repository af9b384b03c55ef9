"""Runs pandoc, with no access to files or the network, and within the limits on memory and time."""

from __future__ import annotations

import json
import subprocess
from importlib.util import find_spec
from pathlib import Path

from onetask.project import limits
from onetask.project.documents.reading import SAVE_AGAIN, Unreadable, left_out

_OUT_OF_MEMORY = 251


def pandoc(raw: bytes, source: str, target: str) -> str:
    """Converts a document from one of pandoc's formats to another."""
    package = find_spec("pypandoc")
    if package is None or package.origin is None:
        raise ImportError("pypandoc-binary is not installed")
    program = Path(package.origin).with_name("files") / "pandoc"  # not one on PATH, whose version is unknown
    heap = ["+RTS", f"-M{limits.DOCUMENT_MEMORY_BYTES * 7 // 8}", "-RTS"]
    command = [str(program), *heap, "--sandbox", "--wrap=none", f"--from={source}", f"--to={target}"]
    done = subprocess.run(command, input=raw, capture_output=True, timeout=limits.DOCUMENT_SECONDS, check=False)
    if done.returncode == _OUT_OF_MEMORY:
        raise MemoryError
    if done.returncode:
        raise Unreadable("is damaged, and cannot be read", SAVE_AGAIN)
    return done.stdout.decode()


def tex_of_paragraphs(raw: bytes, source: str) -> list[str]:
    """Returns each paragraph's equation as TeX between dollar signs, or a mark if pandoc cannot read it."""
    blocks = json.loads(pandoc(raw, source, "json"))["blocks"]
    texts = (" ".join("".join(one["c"][1] for one in block["c"] if one["t"] == "Math").split()) for block in blocks)
    return [f"${text}$" if text else left_out("equation") for text in texts]
