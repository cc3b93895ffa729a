"""Every ϕ, environment, algorithm and schedule that plugins offer, by name."""
