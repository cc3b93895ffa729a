"""Three ways to solve (I − γP_π)x = b behind one contract."""
