"""The built-in datasets, representations, models and tasks."""
