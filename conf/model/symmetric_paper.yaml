# The symmetric model, translating by the paper's alternating least squares.
defaults:
  - symmetric
  - _self_

solver: alternating
