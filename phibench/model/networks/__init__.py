"""Neural policies, and how they are trained."""
