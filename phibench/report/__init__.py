"""From stored results to findings, tables, figures and the page."""
