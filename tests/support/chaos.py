"""A story played by real processes against a loopback model, and held against an unbroken playing of it."""

import itertools
import json
import random
import re
import shutil
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from support import chaos_stored as stored
from support.chaos_forks import Forker
from support.chaos_stories import PROMPTS, RUN, reply_to, stamp_of
from support.home import FLOW, Home
from support.standin import serving

_PATIENCE = 60


@contextmanager
def laboratory(hash_seeds=(1,)):
    """A fork keeps its parent's order of sets, so only with several seeds does that order vary between runs."""
    with ExitStack() as stack:
        lab = Lab(Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve())
        lab.url = stack.enter_context(serving(lab.answer))
        forkers = [Forker(lab.folder, seed) for seed in hash_seeds]
        for forker in forkers:
            stack.callback(forker.close)
        lab.forkers = itertools.cycle(forkers)
        yield lab


class Lab:
    def __init__(self, folder):
        self.folder, self.url, self.forkers = folder, None, None
        self.commands, self.numbers, self._unbroken = {}, itertools.count(1), {}
        self._before = {}  # the unbroken playing of a story of changes, as it was before each phase

    def answer(self, asked):
        """Each process has its own key, so a request that arrives after its death is still counted as its own."""
        command = self.commands[re.search(r"test-key-\d+", " ".join(asked.headers.values()))[0]]
        command.sent.append(asked)
        if command.holds(asked):
            command.held.append(asked)
            command.release.wait(_PATIENCE)
        time.sleep(random.Random(command.key + stamp_of(asked)).uniform(0, command.latency))
        return reply_to(asked)

    def unbroken(self, story):
        if story not in self._unbroken:
            trial = Trial(self, story)
            for number, phase in enumerate(story.phases, 1):
                if story.is_of_changes:
                    self._before[story, number] = trial.branch()
                trial.begin(phase)
                run = trial.run()
                assert run.code == phase.exits, run.told
                trial.end_phase()
            self._unbroken[story] = trial
        return self._unbroken[story]

    def at_phase(self, story, number):
        """A trial that has played a story of changes unbroken so far, and has begun that phase. The first is 1."""
        self.unbroken(story)
        trial = self._before[story, number].branch()
        trial.begin(story.phases[number - 1])
        return trial


class Command:
    """One process. The model keeps it waiting, until `release`, at each request that `holds` picks."""

    def __init__(self, lab, root, arguments, fault=None, most_bytes=None, holds=lambda asked: False, latency=0):
        self.key, self.holds, self.latency = f"test-key-{next(lab.numbers)}", holds, latency
        self.sent, self.held, self.release = [], [], threading.Event()
        self.code, self._logs, self._forker = None, lab.folder / self.key, next(lab.forkers)
        lab.commands[self.key] = self
        self._pid = self._forker.start(
            arguments=arguments,
            root=str(root),
            logs=str(self._logs),
            env={"ANTHROPIC_BASE_URL": lab.url, "ANTHROPIC_API_KEY": self.key},
            fault=fault and asdict(fault),
            most_bytes=most_bytes,
        )

    @property
    def told(self):
        return f"exit {self.code}\n{self.log('out')}{self.log('err')}"

    @property
    def operations(self):
        return self.log("trace").splitlines()

    def log(self, ending):
        path = self._logs.with_suffix(f".{ending}")
        return path.read_text() if path.exists() else ""

    def send(self, number):
        self._forker.send(self._pid, number)

    def until(self, condition):
        """Wait for the condition or the process's end, and say whether it was the condition."""
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            if (code := self._forker.poll(self._pid)) is not None:
                self.code = code
                return False
            assert time.monotonic() < deadline, self.told
            time.sleep(0.004)
        return True

    def wait(self):
        self.until(lambda: False)
        self.release.set()
        return self


class Account(NamedTuple):
    status: list
    versions: tuple
    bills: int


class Trial(Home):
    """One project, with every run made in it and what the journals held between them."""

    def __init__(self, lab, story):
        super().__init__(lab.folder / f"project-{next(lab.numbers)}")
        for path, text in {**PROMPTS, FLOW: story.flow}.items():
            self.write(path, text)
        self.lab, self.story = lab, story
        self.runs, self.journaled, self._journaled_before = [], {}, []
        self.phases = []  # for each that has ended: its exit code, and the files
        self.typed, self.accounts = RUN, []  # in a story of changes, each phase that has ended has an `Account`

    def copy(self):
        twin = Trial(self.lab, self.story)
        shutil.copytree(self.root, twin.root, dirs_exist_ok=True)
        return twin

    def branch(self):
        """A copy that also has this one's past, so that it can go on with the story."""
        twin = self.copy()
        for name in ("runs", "journaled", "_journaled_before", "phases", "accounts"):
            setattr(twin, name, getattr(self, name).copy())
        return twin

    def command(self, *arguments):
        done = Command(self.lab, self.root, arguments).wait()
        assert done.code == 0, done.told
        return done

    def begin(self, phase):
        self.typed = phase.typed
        for path, line in phase.adds:
            with (self.root / path).open("a") as file:
                file.write(f"{line}\n")
        for arguments in phase.commands:
            self.command(*arguments)

    def launch(self, **how):
        self.journaled |= stored.replies(self.root)
        self._journaled_before.append(stored.stamps(self.journaled))
        self.runs.append(Command(self.lab, self.root, self.typed, **how))
        return self.runs[-1]

    def run(self, **how):
        return self.launch(**how).wait()

    def end_phase(self):
        self.phases.append((self.runs[-1].code, stored.files(self.root)))
        if self.story.is_of_changes:
            entries = json.loads(self.command("status", "guide", "--json").log("out"))["entries"]
            status = [{**entry, "usage": None} for entry in entries]
            self.accounts.append(Account(status, stored.persons_versions(self.root), stored.bills(self.root)))

    def repeats(self):
        """The calls made again because they were in flight, and those made again though a journal held the reply.

        The passes of a gate send the same request, so requests are counted and not merely told apart.
        """
        needed, sent, journaled = self._needed(), Counter(), 0
        for run, before in zip(self.runs, self._journaled_before, strict=True):
            now = Counter(map(stamp_of, run.sent))
            journaled += sum(min(count, before[stamp]) for stamp, count in (now - (needed - before)).items())
            sent += now
        return max(sum(count for stamp, count in (sent - needed).items() if stamp in needed) - journaled, 0), journaled

    def losses(self):
        """Every way in which the phases played so far fall short of unbroken ones. A run is made once more."""
        said, unbroken = [], self.lab.unbroken(self.story)
        for number, ((code, files), (right_code, right_files)) in enumerate(
            zip(self.phases, unbroken.phases, strict=False), 1
        ):
            said += [f"exit code: {code} and not {right_code}, in phase {number}"] * (code != right_code)
            said += stored.differences(files, right_files)
        if self.typed != RUN:
            self.journaled |= stored.replies(self.root)
        elif (last := self.run()).sent or (last.code, stored.files(self.root)) != self.phases[-1]:
            said.append(f"one more run was not idle: {len(last.sent)} calls, exit {last.code}")
        lost = self.repeats()[0]
        for number, (found, right) in enumerate(zip(self.accounts, unbroken.accounts, strict=False), 1):
            said += [f"different status, in phase {number}"] * (found.status != right.status)
            said += [f"different versions, in phase {number}"] * (found.versions != right.versions)
            if not right.bills <= found.bills <= right.bills + lost:
                said.append(f"calls billed: {found.bills} and not {right.bills}, in phase {number}")
        if self.accounts:  # a revision's journals go with its working copy, perhaps before they are seen
            lost += max(unbroken.accounts[len(self.accounts) - 1].bills - len(self.journaled), 0)
        said += stored.record_faults(self.root, self.journaled, lost=lost)
        return list(dict.fromkeys(said + self._call_faults()))

    def finish(self):
        """The losses, once the same command has gone on to the end of the phase."""
        self.run()
        self.end_phase()
        return self.losses()

    def _call_faults(self):
        needed, (repeated, journaled) = self._needed(), self.repeats()
        said = [f"strange request: by {a.who}" for run in self.runs for a in run.sent if stamp_of(a) not in needed]
        said += [f"journaled calls repeated: {journaled}"] * bool(journaled)
        in_flight = sum(_in_flight(run) for run in self.runs if run.code not in (0, 3))
        return said + [f"too many calls repeated: {repeated}, of {in_flight} in flight"] * (repeated > in_flight)

    def _needed(self):
        return Counter(stamp_of(asked) for run in self.lab.unbroken(self.story).runs for asked in run.sent)


def _in_flight(run):
    """The most that the model's side allows: a caller that has asked something else has had its answer."""
    last = {asked.who: stamp_of(asked) for asked in run.sent}
    return sum(stamp_of(asked) == last[asked.who] for asked in run.sent)
