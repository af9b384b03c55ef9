"""One run at a time, even if `.onetask/` is deleted; and no run outlives the page that started it."""

import os
import re
import shutil
import subprocess
import sys
import threading
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from onetask.agent.journal import Journal
from onetask.errors import BadInput
from onetask.project import Project, locks
from support.home import EVERYONE, descendants, first, is_gone, wait_until
from support.page import Site
from support.standin import serving


def delete_private_folder(home):
    shutil.rmtree(home.root / ".onetask")


@pytest.mark.parametrize("name", ["runs/guide", "records/guide", "comments/guide", "ledger", "ratings", "evals/a"])
def test_a_lock_holds_after_its_file_is_deleted(home, name):
    project = Project(home.root)
    with project.lock(name):
        delete_private_folder(home)
        with pytest.raises(TimeoutError):
            project.lock(name).acquire(timeout=0)
    with project.lock(name):
        pass


def test_a_batch_or_an_eval_stays_alone_after_the_deletion(home):
    project = Project(home.root)
    with project.alone("batches/a", "the batch"):
        delete_private_folder(home)
        with (
            pytest.raises(BadInput, match="Another command is at work on the batch"),
            project.alone("batches/a", "the batch"),
        ):
            pass


def test_a_lock_admits_one_at_a_time_and_leaves_no_temporary_file(home, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(locks, "_local_folder", lambda: temporary)
    project, count = Project(home.root), tmp_path / "count"
    count.write_text("0")

    def add_one(_):
        with project.lock("ledger") as lock:
            lock.path.unlink(missing_ok=True)
            count.write_text(str(int(count.read_text()) + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(200)))
    assert count.read_text() == "200" and not list(temporary.iterdir())


def test_a_run_goes_on_after_the_deletion_and_no_second_one_starts(home, tmp_path):
    seen, as_under_cron = {}, dict.fromkeys(("TMPDIR", "HOME", "XDG_CACHE_HOME"), str(tmp_path / "other"))
    (tmp_path / "other").mkdir()

    def delete_and_try_again(asked, number):
        delete_private_folder(home)
        seen["page"] = Site(home.root).open("w/guide/").text
        seen["second"] = subprocess.run(
            [sys.executable, "-m", "onetask", "run", "guide"],
            capture_output=True,
            text=True,
            env=os.environ | as_under_cron,
        )

    home.scripts["lister"] = delete_and_try_again
    home.scripts["editor"] = lambda *_: seen.update(marked=Project(home.root).workspace("guide").run_mark.exists())
    assert home.run() == EVERYONE and home.run() == []
    assert seen["second"].returncode == 2 and "Another run is at work" in seen["second"].stderr
    assert "A run is at work" in seen["page"] and seen["marked"]
    assert home.read(".onetask/.gitignore") == "*\n"


def test_a_deletion_in_the_middle_of_a_write_does_not_stop_the_run(home, monkeypatch):
    replace, struck = Path.replace, set()

    def delete_first(draft, target):
        if ".onetask" in target.parts and target not in struck:
            struck.add(target)
            delete_private_folder(home)
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", delete_first)
    assert home.run() == EVERYONE and len(struck) > 3


def test_a_run_stops_if_another_machine_has_taken_the_deleted_lock(home, tmp_path, monkeypatch):
    others = []

    def take_it_elsewhere(asked, number):
        delete_private_folder(home)
        with monkeypatch.context() as elsewhere:
            elsewhere.setattr(locks, "_local_folder", lambda: tmp_path)
            others.append(Project(home.root).lock("runs/guide"))
        others[0].acquire(timeout=0)

    home.scripts["lister"] = take_it_elsewhere
    assert home.run(exits=2) == ["lister"] and "Another run is at work" in home.err
    others[0].release()


@pytest.mark.parametrize("is_record_committed", [False, True])
def test_work_that_git_clean_deletes_during_a_run_is_not_bought_again_by_it(home, is_record_committed):
    def git(*words):
        subprocess.run(["git", *words], cwd=home.root, check=True, capture_output=True)

    git("init")
    git("add", ".")
    home.run("--milestone", "m1")
    if is_record_committed:
        git("add", "workspaces/guide.record.jsonl")
    home.scripts["editor"] = first(lambda *_: git("clean", "-xdf"))
    assert home.run(exits=1) == [one for one in EVERYONE if one != "lister"]
    assert "deleted" in home.err and "stopped" in home.err


def test_a_journal_that_is_deleted_is_written_again_whole(tmp_path):
    journal = Journal(path := tmp_path / "journals/a.jsonl", "a")
    journal.write("opening")
    shutil.rmtree(path.parent)
    journal.write("reply")
    journal.write("result")
    assert [line["kind"] for line in Journal(path, "a").past] == ["opening", "reply", "result"]


@pytest.mark.slow
def test_a_run_ends_when_the_page_that_started_it_is_killed(home):
    answered = threading.Event()
    home.scripts["scribe"] = lambda *_: answered.wait(60) and None
    with serving(home.answer) as url:
        page = home.start(url, "serve")
        link = re.match(r"(http://[^/]+)\S+", page.stdout.readline().decode())
        form = urllib.parse.urlencode({"workflow": "guide", "name": "web", "brief": "Knots.", "budget": "5"})
        urllib.request.urlopen(urllib.request.Request(link[0] + "new", form.encode(), {"Origin": link[1]})).close()
        wait_until(lambda: home.counts["scribe p1"])
        [run] = descendants(page.pid)
        page.kill()
        wait_until(lambda: is_gone(run))
        answered.set()
    assert not home.counts["critic p1"]
    assert home.run("--workspace", "web") == [one for one in EVERYONE if one != "lister"]
