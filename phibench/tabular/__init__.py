"""Runs under exact evaluation: the default kind of experiment."""
