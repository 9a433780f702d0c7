"""Representations: each fits a codec."""
