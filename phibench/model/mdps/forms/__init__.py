"""The forms in which people hold a model in memory, each read into `Parts`."""
