"""A scripted planner, generator and evaluator for the workflow `build`, and git as a user would run it."""

import json
import subprocess

from support.home import by_results, finding
from support.wire import Say, data, together, use

WORKSPACE = "workspaces/build"
APP, HARNESS, GATE = f"{WORKSPACE}/app", f"{WORKSPACE}/gan-harness", "build/app-quality"
CRITERIA = ("design", "originality", "craft", "functionality")
SPEC = "# Tally\n\n## Summary\n\nA counter for sheep.\n\n## Features\n\n- It counts.\n"
RUBRIC = {
    "requirements": [{"id": f"R{n}", "requirement": "It counts.", "do": "Click.", "expect": "1"} for n in (1, 2, 3)],
    "criteria": {name: f"Woolly {name}." for name in CRITERIA},
}
OPEN = use("Browser", action="open")
SERVER = """
const [fs, http] = [require("fs"), require("http")];
http.createServer((request, reply) => {
  fs.writeFileSync("visits.txt", String(Math.random()));
  reply.setHeader("content-type", "text/html");
  reply.end(fs.readFileSync("built.html") + "<p>By node</p>");
}).listen(process.env.PORT, "localhost");
"""


def counter(title, script=""):
    button = '<button onclick="out.textContent++">Add</button><output id="out">0</output>'
    return {"index.html": f"<!doctype html><h1>{title}</h1>{button}<script>{script}</script>"}


def on_node(files, mark=""):
    """With a build, and a dev server whose command line holds `mark`."""
    scripts = {"build": "cp index.html built.html", "dev": f"node server.js {mark}"}
    return {**files, "server.js": SERVER, "package.json": json.dumps({"scripts": scripts})}


def writing(files):
    return together(*(use("Write", file_path=f"app/{name}", content=text) for name, text in files.items()))


def scored(scores, problem="It is plain."):
    scores = scores if isinstance(scores, tuple) else (scores,) * 4
    findings = [finding("app/", problem)] if min(scores) < 7 else []
    return data(
        {
            "summary": "I tried it.",
            "findings": findings,
            "scores": dict(zip(CRITERIA, scores, strict=True)),
            "needs_human": False,
        }
    )


def role(asked):
    return "evaluator" if "You test an app" in asked.system else "generator" if "Bash" in asked.tools else "planner"


class Crew:
    """Each of `apps` is files, or a list of replies, for one turn. Each of `scores` is for one verdict."""

    def __init__(self, apps, scores, browsing=(OPEN,)):
        self.apps, self.scores, self.browsing = list(apps), list(scores), browsing
        self.asked = {"planner": [], "generator": [], "evaluator": []}

    def __call__(self, asked, number=0):
        self.asked[who := role(asked)].append(asked)
        if who == "planner":
            return data(RUBRIC) if "Write the rubric" in asked.text else Say(SPEC)
        if who == "generator":
            turn = self.apps[len(self.openings(who)) - 1]
            return by_results(*(turn if isinstance(turn, list) else [writing(turn)]))(asked, number)
        browsing = self.browsing if "Browser" in asked.tools else ()
        return by_results(*browsing, scored(self.scores[len(self.openings(who)) - 1]))(asked, number)

    def openings(self, who):
        return [asked for asked in self.asked[who] if asked.turn == 0]


def git(folder, *words):
    command = ["git", "-c", "user.name=Ana", "-c", "user.email=ana@example.test", "-C", folder, *words]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def repository(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init", "--initial-branch=trunk")
    git(folder, "add", ".")
    git(folder, "commit", "--allow-empty", "-m", "Mine")
    return folder
