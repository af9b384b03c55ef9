"""Noticing that a file was saved, without reading it."""

import os
from types import SimpleNamespace

from onetask.project import files


def test_an_edit_of_the_same_length_is_noticed_where_ctime_is_the_time_of_creation(tmp_path, monkeypatch):
    def as_on_windows(path):
        found = os.stat(path)  # noqa: PTH116
        fields = {name: getattr(found, name) for name in ("st_ino", "st_mode", "st_size", "st_mtime_ns")}
        return SimpleNamespace(**fields, st_ctime_ns=0)

    monkeypatch.setattr(files, "os", SimpleNamespace(stat=as_on_windows))
    (path := tmp_path / "lesson.md").write_text("150 mg")
    os.utime(path, (1, 1))
    before = files.fingerprint(path)
    path.write_text("150 kg")
    assert files.fingerprint(path) != before
