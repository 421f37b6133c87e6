"""`./run bench papers`: our results beside the tables of the papers."""
