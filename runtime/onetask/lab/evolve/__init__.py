"""Drafted skills and guarded changes to prompts. Both end in one ledger, and wait there for a person."""
