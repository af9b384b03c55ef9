"""Drafts skills from past runs, and changes a prompt or a skill only if a trial shows a gain.

Every change is a series of lines in the `ledger`. `improvement` takes one through its `diagnosis`, `contract` and
`trial`, and `versions` makes it live when a person says so.
"""
