# Murase and Nayar's manifolds, in eigenspaces of 20 dimensions.
defaults:
  - manifold
  - _self_

rank: 20
object_rank: 20
