# The separable mixture model, with its settings chosen on the training styles.
defaults:
  - mixture
  - _self_

select:
  rank: [2, 3, 4, 6]
  variance: [0.005, 0.03, 0.1]
  iterations: [2, 10]
  start: [nearest, mean]
