"""Scores finished work, compares arms on a suite's cases, and measures gates.

`suite` reads the arms and cases, `plans` checks each pair of them, and `runs` makes one run. `evaluation` schedules
the runs, `scoring` holds each to its `criteria`, and `report` says what was found.
"""
