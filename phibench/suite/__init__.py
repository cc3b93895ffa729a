"""From TOML to a validated list of runs."""
