"""Files, opened into one of the forms. Nothing is ever unpickled."""
