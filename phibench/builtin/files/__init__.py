"""Readers of MDP files."""
