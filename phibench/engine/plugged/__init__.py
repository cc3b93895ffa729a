"""How users' functions are called."""
