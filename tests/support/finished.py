"""Work that many tests start from. It is done once in each process, and copied."""

from support.home import Home

_DONE = {}


def run_once(home, work=Home.run):
    """Leaves a fresh project, and the scripted model's counts of its callers, as `work(home)` would."""
    if work not in _DONE:
        work(home)
        files = sorted((path for path in home.root.rglob("*") if path.is_file()), key=lambda path: path.stat().st_mtime)
        _DONE[work] = {path.relative_to(home.root): path.read_bytes() for path in files}, home.counts.copy()
        home.scripts, home.requests = {}, []  # so that it makes no difference which test came first
        return
    files, counts = _DONE[work]
    for path, raw in files.items():
        home.write(path, raw)
    home.counts.update(counts)
