"""Has a model that can see transcribe each scan or picture once, into a file beside it that a person can correct.

Agents then read that file in the scan's place. It is saved only when every page has been read.
"""

import asyncio
import re
from collections.abc import Awaitable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from onetask.agent import Attachment, Task
from onetask.agent.call import Unusable
from onetask.agent.request import PromptTooLong
from onetask.engine.snapshot import Snapshot
from onetask.engine.step import ask_helper
from onetask.errors import MissingRequirement, OnetaskError, Remedy
from onetask.events import Finished, Started
from onetask.models.protocol import Unacceptable
from onetask.project.content import Content, transcript_path
from onetask.project.documents import render_pages, with_pages
from onetask.project.files import digest, storable, write_atomic
from onetask.schema import object_schema
from onetask.store import lines
from onetask.store.history import ChangedMeanwhile
from onetask.store.record import save_version
from onetask.words import one_line, some
from onetask.workflow.expand import Unit
from onetask.workflow.spec import Entry

T = TypeVar("T")

TRANSCRIBER = "transcriber"  # The name under which it is billed.
_TEXT = {"type": "string"}
_REPLY = object_schema("saw_picture", "alt", "text", saw_picture={"type": "boolean"}, alt=_TEXT, text=_TEXT)
_LONGEST_ALT = 200  # In characters.
_LOST_BACKSLASH = re.compile(r"[\b\f\r\t][a-z]")  # JSON reads \beta, \frac, \rho and \times so, if it is not doubled.


class _Page(NamedTuple):
    alt: str
    text: str


async def transcribe_for(snapshot: Snapshot, units: Sequence[Unit]) -> None:
    """Transcribe every scan that these units lack a transcript of, and then tell the person to check each."""
    scans = {scan: unit.entry for unit in reversed(units) for scan in snapshot.scans_to_transcribe(unit)}
    transcriptions = [_Transcription(snapshot, scan, beside) for scan, beside in scans.items()]
    for one in transcriptions:
        one.require_sight()
    tell = snapshot.session.sink
    tell(Started(TRANSCRIBER, f"transcribing {some([scan.path for scan in scans])}, once"))
    try:
        await _all_of(one.run() for one in transcriptions)
    except OnetaskError:
        tell(Finished(TRANSCRIBER, "stopped", good=False))
        raise
    else:
        tell(Finished(TRANSCRIBER, f"wrote {some([transcript_path(scan.path) for scan in scans])}"))
    finally:
        snapshot.files.refresh()
        for doubt in snapshot.files.transcripts_to_check():
            snapshot.session.warn(doubt)


async def _all_of(calls: Iterable[Awaitable[T]]) -> list[T]:
    """Return the results of these calls. If one fails, the others are finished first, since they are paid for."""
    tasks = [asyncio.ensure_future(call) for call in calls]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]


class _Transcription:
    """The making of one scan's transcript. Unless the transcriber names a model, it has that of the entry `beside`."""

    def __init__(self, snapshot: Snapshot, scan: Content, beside: Entry) -> None:
        self._snapshot, self._scan, self._beside = snapshot, scan, beside
        self._path, self._name = transcript_path(scan.path), snapshot.workspace.file_name(scan.path)

    def require_sight(self) -> None:
        model = self._snapshot.helper_model(self._snapshot.transcriber, self._beside)
        if model.is_blind:
            message = f"{self._name} must be transcribed, and the model '{model.name}' cannot see."
            raise MissingRequirement(message, remedy=self._remedy)

    async def run(self) -> None:
        self._save(await (self._of_picture() if self._scan.is_image else self._of_pdf()))

    async def _of_picture(self) -> str:
        """Return the picture's words, after a line that places the picture itself, which a writer can copy."""
        page = await self._read(self._scan.raw)
        alt, path = re.sub(r"[\[\]\\]", "", one_line(page.alt, _LONGEST_ALT)), self._scan.path
        address = f"<{path}>" if re.search(r"[\s()]", path) else path
        return f"![{alt}]({address})\n\n{page.text}"

    async def _of_pdf(self) -> str:
        numbers = self._scan.scanned_pages
        images = await asyncio.to_thread(render_pages, self._name, self._scan.raw, numbers)
        pages = await _all_of(map(self._read, images, numbers))
        return with_pages(self._scan.shown_text, {number: one.text for number, one in zip(numbers, pages, strict=True)})

    async def _read(self, image: bytes, number: int | None = None) -> _Page:
        snapshot, scan = self._snapshot, self._scan
        # A journal is named by the text of its request. This mark sets it apart from that of any other picture, and
        # from that of a transcript which a person has deleted.
        saved = sum(one.is_saved for one in snapshot.record.transcripts.get(self._path, ()))
        mark = digest([scan.path, scan.digest, number, saved])
        task = Task(files=[Attachment(scan.path, mark, image, essential=True)], schema=_REPLY)
        try:
            return await ask_helper(snapshot, TRANSCRIBER, snapshot.transcriber, task, self._beside, _take)
        except (Unusable, Unacceptable, PromptTooLong) as failure:
            why = failure.problems[0] if isinstance(failure, Unusable) else failure.message
            what = f"Page {number} of {self._name}" if number else self._name
            raise OnetaskError(f"{what} could not be transcribed. {one_line(why, 600)}", self._remedy) from failure

    def _save(self, text: str) -> None:
        """Save the transcript, unless a person has typed one meanwhile."""
        snapshot, files, scan = self._snapshot, self._snapshot.files, self._scan
        content = Content(self._path, f"{storable(text)}\n".encode())

        def require_no_persons() -> None:
            if (there := files.latest(content.path)) and not snapshot.record.is_own(there.path, there.digest):
                raise ChangedMeanwhile(content.path)

        def record(is_saved: bool) -> None:
            of_scan = {"scan": scan.path, "scan_digest": scan.shown_digest}
            line = lines.Transcribed(path=content.path, digest=content.digest, **of_scan, is_saved=is_saved)
            for one in filter(None, (snapshot.record, snapshot.record.original)):
                one.append(line)

        files.require_inside(content.path)
        save_version(snapshot.workspace.project, snapshot.workspace.file_name(content.path), content.raw)
        record(is_saved=False)
        with suppress(ChangedMeanwhile):
            write_atomic(files.root / content.path, content.raw, require_no_persons)
            record(is_saved=True)

    @property
    def _remedy(self) -> Remedy:
        other_ways = f"give a clearer copy, remove it, or type its words into {self._path}."
        return Remedy(
            "choose_model", f"Choose another model, {other_ways}", f"Choose another model with --model, {other_ways}"
        )


def _take(reply: dict[str, Any]) -> _Page:
    if not reply["saw_picture"]:
        raise Unusable("The reply says that no picture was shown, though one was sent.")
    if not reply["text"].strip():
        raise Unusable("The reply's text is empty.")
    if _LOST_BACKSLASH.search(reply["text"]):
        raise Unusable("The reply's text has a control character. In JSON, each backslash of TeX must be doubled.")
    return _Page(reply["alt"], reply["text"].strip())
