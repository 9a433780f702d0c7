# Eq. 6 with equal weight on the examples and the prior, for too few contents to select it on.
defaults:
  - regularized
  - _self_

prior_weight: 0.5
