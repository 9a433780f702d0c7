"""Leaderboards: which method is better, how sure that is, and whether the comparison was fair."""
