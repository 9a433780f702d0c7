# Eq. 6 with the dimension and the lambda of the paper's typography experiment.
defaults:
  - regularized
  - _self_

rank: 60
prior_weight: 0.99995
