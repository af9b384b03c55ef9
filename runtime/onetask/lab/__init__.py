"""Measures and improves prompts: evals, guarded changes and studies. It runs workflows through the public API."""
