"""Models: each fits a plain record whose methods are its capabilities."""
