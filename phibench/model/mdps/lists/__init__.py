"""Transition lists: one reader, whatever kind of table they came in."""
