"""One function for each plot. Each draws on the axes that it is given, and returns them."""
