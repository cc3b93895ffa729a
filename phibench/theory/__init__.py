"""The paper's assumptions, its predicted rates, and one check for each of its statements."""
