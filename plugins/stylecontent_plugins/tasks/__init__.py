"""Tasks: each splits the data, asks a model, and scores the answer."""
