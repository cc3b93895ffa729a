"""When a run ends, and what it leaves."""
