"""The work as files to hand out."""

EDITIONS = ("teacher", "student")
FORMATS = {"site": "Web pages", "docx": "Word file", "imscc": "Common Cartridge", "gift": "Moodle quizzes (GIFT)"}
