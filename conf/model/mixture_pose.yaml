# The separable mixture model, with the dimension of the paper's pose experiment.
defaults:
  - mixture
  - _self_

rank: 6
select:
  variance: [0.025, 0.05, 0.1]
