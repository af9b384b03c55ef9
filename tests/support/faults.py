"""Faults that no linter sees, planted in copies of the example. Run as a module, it tries them on your model."""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from operator import getitem
from pathlib import Path

import frontmatter
import yaml

from onetask.library.copies import lay_out_example
from onetask.project.content import Content, serialize
from onetask.project.layout import Project
from onetask.record import Record

FOLDER = Path(__file__).parents[1] / "faults"
CASES = yaml.safe_load((FOLDER / "cases.yaml").read_text(encoding="utf-8"))


def plant(root, case):
    """As if its writer had delivered it so: a person's edit would pause the gate, and not go back."""
    workspace = Project(root).workspace("example")
    file, record = workspace.folder / case["file"], Record(workspace)
    data = Content(case["file"], file.read_bytes()).data
    for place, value in case.get("set", {}).items():
        *steps, last = (int(step) if step.isdigit() else step for step in place.split("/"))
        reduce(getitem, steps, data)[last] = value
    for old, new in case.get("replace", {}).items():
        assert old in data["body"], f"{case['file']} no longer says: {old}"
        data["body"] = data["body"].replace(old, new)
    file.write_text(serialize(case["file"], data), encoding="utf-8")
    wrote = [line for line in record.lines if line["kind"] == "wrote" and case["file"] in line["files"]][-1]
    digest, rest = (
        Content(case["file"], file.read_bytes()).digest,
        {k: v for k, v in wrote.items() if k not in ("kind", "format")},
    )
    record.add("claimed", who=wrote["who"], path=case["file"], digest=digest, attempt=1, journal="planted")
    record.add("wrote", **rest | {"files": {case["file"]: digest}})


def faulted(verdict):
    return sorted({one["file"] for one in verdict["findings"] if one["severity"] != "minor"})


def judge(case, flags):
    with tempfile.TemporaryDirectory() as folder:
        lay_out_example(Project(root := Path(folder).resolve()))
        plant(root, case)
        command = [sys.executable, "-m", "onetask", "-C", folder, "run", "course", "--workspace=example"]
        done = subprocess.run([*command, "--only", case["gate"], *flags], capture_output=True, text=True)
        if done.returncode not in (0, 3) or "judging" not in done.stderr:
            sys.exit(done.stdout + done.stderr)
        return frontmatter.load(max((root / f"comments/gates/example/{case['gate']}.md").iterdir())).metadata


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--model")
    parser.add_argument("--write", action="store_true", help="Keep the replies, for the tests to replay.")
    given = parser.parse_args()
    if unknown := set(given.names) - CASES.keys():
        parser.error(f"there is no case {', '.join(unknown)}")
    names, flags, missed = given.names or list(CASES), ["--model", given.model] if given.model else [], 0
    with ThreadPoolExecutor(4) as pool:
        for name, verdict in zip(names, pool.map(lambda name: judge(CASES[name], flags), names), strict=True):
            is_caught = verdict["verdict"] == "revise" and faulted(verdict) == [CASES[name]["file"]]
            missed += not is_caught
            sys.stdout.write(
                f"{name}: {'caught' if is_caught else 'MISSED'} ({verdict['verdict']}, {faulted(verdict)})\n"
            )
            if given.write:
                reply = {key: verdict[key] for key in ("summary", "findings", "scores", "needs_human")}
                (FOLDER / f"{name}.json").write_text(
                    json.dumps(reply, indent=2, ensure_ascii=False) + "\n", encoding="utf-8"
                )
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
