"""A scripted model for the real course workflow: two units of two modules, sound in structure and no more."""

import re

from support.home import verdict
from support.wire import data

WORDS = "Light travels in straight lines, so an object in its way leaves a shadow."


def headed(*headings):
    return "\n\n".join(f"## {heading}\n\n{WORDS}" for heading in headings)


def outline():
    return {
        "language": "en",
        "title": "Shadows",
        "learners": WORDS,
        "minutes": 180,
        "standards": [WORDS],
        "big_ideas": [{"id": f"b{n}", "statement": WORDS} for n in (1, 2)],
        "essential_questions": ["Why does my shadow move?"],
        "units": [
            {"id": f"u{n}", "title": "Light", "summary": WORDS, "big_ideas": [f"b{n}"], "minutes": 90} for n in (1, 2)
        ],
    }


def plan(unit):
    return {
        "objectives": [
            {"id": f"{unit}-o{n}", "statement": WORDS, "big_idea": f"b{unit[1]}", "evidence": evidence}
            for n, evidence in ((1, "both"), (2, "quiz"))
        ],
        "misconceptions": [{"belief": "A shadow is a stain.", "remedy": WORDS}],
        "modules": [
            {"id": f"{unit}-m{n}", "title": "Torches", "summary": WORDS, "objectives": [f"{unit}-o{n}"], "minutes": 45}
            for n in (1, 2)
        ],
        "body": WORDS,
    }


def task(unit):
    levels = dict.fromkeys(("beginning", "developing", "proficient", "advanced"), WORDS)
    rows = (("Predicts", 60), ("Explains", 40))
    rubric = [
        {"criterion": name, "objectives": [f"{unit}-o1"], "weight": weight, "levels": levels} for name, weight in rows
    ]
    return {"title": "Puppets", "minutes": 20, "body": WORDS, "strong_answer": WORDS, "rubric": rubric}


def quiz(unit):
    common = {"question": "Where is the shadow?", "options": ["Behind", "In front", "Above"], "explanation": WORDS}
    questions = [{"id": f"q{n}", "objective": f"{unit}-o{n}", **common, "answer": "Behind"} for n in (1, 2)]
    return {"title": "Quiz", "minutes": 10, "questions": questions}


def lesson(module):
    parts = (("Predict", 15), ("Test", 30))
    activities = [
        {"name": name, "minutes": minutes, "objectives": [module.replace("m", "o")]} for name, minutes in parts
    ]
    body = headed("Preparation", "Steps", "Check for understanding", "Support and extension", "Answers")
    return {"title": "Torches", "activities": activities, "body": body, "equipment": ["Torch"], "handoff": WORDS}


def content(path):
    *_, folder, name = f"/{path}".split("/")
    return {
        "outline.yaml": outline,
        "plan.md": lambda: plan(folder),
        "glossary.yaml": lambda: {
            "terms": [{"term": term, "definition": WORDS, "unit": "u1"} for term in ("ray", "shadow")]
        },
        "task.md": lambda: task(folder),
        "quiz.yaml": lambda: quiz(folder),
        "lesson.md": lambda: lesson(folder),
        "materials.md": lambda: {"body": WORDS},
        "syllabus.md": lambda: {
            "body": headed("Overview", "What you will learn", "Schedule", "Assessment", "What you need")
        },
    }[name]()


def target(asked):
    """The file that a request asks for, or None if it asks for a verdict."""
    found = re.search(r"Your reply is saved as (\S+)\. ", asked.text)
    return found and found[1]


def sound(asked, number=0):
    return data(content(target(asked))) if target(asked) else verdict(asked, 9)
