"""How a report is rendered."""
