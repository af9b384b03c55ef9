"""A preregistered comparison of ways to change a skill, over `improve` and `eval`. See docs/study.md."""
