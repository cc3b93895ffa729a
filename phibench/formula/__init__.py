"""ϕ from a formula in t, which can run no code."""
