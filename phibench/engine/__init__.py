"""One run: optimal values and ties, exact evaluation, the loop."""
