"""Scoring finished work, comparing arms, and measuring gates."""
