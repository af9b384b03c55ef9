"""Builds an agent's first request: the system prompt, the attached files and the task."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from onetask.errors import BadInput, Problem
from onetask.library import Library
from onetask.models import Block
from onetask.project.files import digest, storable
from onetask.tools import SharedTools
from onetask.tools.images import image_block
from onetask.tools.scope import Scope


@dataclass(frozen=True)
class Attachment:
    name: str
    text: str
    image: bytes | None = None
    shared: bool = False  # its siblings are shown the same, so it goes first and is cached
    lasting: bool = False  # a revision or a later round would be shown the same, so it is cached too
    essential: bool = False  # it is being judged or revised, and is never shortened
    unreadable: bool = False  # it is neither text nor an image, so only its name is shown
    cut: int = 0  # characters left out


class PromptTooLong(BadInput):
    """The first message alone is more than the model can take."""

    def __init__(
        self, lead: str, system: str, words: Sequence[str], files: Sequence[Attachment], is_draft: bool
    ) -> None:
        sizes = [(len(file.text), file.name) for file in files]
        sizes += [(len(system), "its prompt"), (sum(map(len, words)), "its task")]
        listing = ", ".join(f"{name} ({size:,})" for size, name in sorted(sizes, reverse=True))
        can_draft = not is_draft and any(not file.essential for file in files)
        super().__init__(
            f"{lead}. It is shown, in characters: {listing}. Shorten those, or choose a larger model with --model"
            + ("; --draft shortens what is merely read." if can_draft else ".")
        )


def without_secrets(files: Iterable[Attachment], scope: Scope, kit: SharedTools) -> list[Attachment]:
    """Returns the files, with a note in place of the text of each that is a secret of the user's, or links to one."""

    def shown(file: Attachment) -> Attachment:
        name, secrets = file.name.partition("#")[0], scope.secrets
        if not (
            secrets and (secrets.hides(name, storable(file.text).encode()) or secrets.hides_file(scope.root / name))
        ):
            return file
        message = "is not shown to any model, since it may hold secrets"
        kit.warn(Problem(name, None, message, "To show it, add --allow-secrets."))
        return replace(file, text=kit.library.message("tool_secret", path=name), image=None, unreadable=False)

    return list(map(shown, files))


def lay_out(library: Library, files: Sequence[Attachment], words: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    for file in sorted(files, key=lambda file: (not file.shared, not file.lasting)):
        # Text that holds the closing tag gets a tag that it cannot hold: one made from its own digest.
        tag = f"file-{digest(file.text)}" if "</file" in file.text.lower() else "file"
        marked = library.message(
            "file", tag=tag, path=file.name, text=file.text.rstrip("\n"), cut=file.cut, unreadable=file.unreadable
        )
        blocks += [{"type": "text", "text": marked}, *([image_block(file.image)] if file.image else [])]
    said = [*([library.message("files_are_data")] if files else []), *words]
    text = "\n\n".join(one.strip() for one in said if one.strip()) or library.message("no_task")
    return [*blocks, {"type": "text", "text": storable(text)}]


def blocks_of(files: Iterable[Attachment]) -> int:
    return sum(2 if file.image else 1 for file in files)


def shorten(files: Sequence[Attachment], characters: int) -> list[Attachment] | None:
    """Cut that many characters from the ends of the longest files that are merely read. None if none is left."""
    sizes = [len(file.text) for file in files if not file.essential]
    if not any(sizes):
        return None
    cap = max(sizes)
    while cap and sum(max(size - cap, 0) for size in sizes) < max(characters, 1):
        cap = cap * 19 // 20
    return [
        file if file.essential else replace(file, text=file.text[:cap], cut=file.cut + max(len(file.text) - cap, 0))
        for file in files
    ]
