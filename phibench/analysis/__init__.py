"""Every statistic, ranking and verdict on results."""
