"""What changes a policy: ϕ, algorithms, schedules and estimators."""
