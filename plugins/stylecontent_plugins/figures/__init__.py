"""Pictures that tasks and models draw."""
