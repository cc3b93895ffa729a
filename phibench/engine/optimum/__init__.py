"""V*, A* and the ties between optimal actions."""
