"""What ships with phibench. It arrives through the same entry points and hooks as any plugin."""
