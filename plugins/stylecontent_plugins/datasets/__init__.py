"""Datasets: each loads `Samples`."""
