"""Compares ways to change a skill, by a preregistered study. docs/study.md describes its design."""
