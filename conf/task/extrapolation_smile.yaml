# Extrapolation of condition 2, which in IMM is the smile.
defaults:
  - extrapolation
  - _self_

withhold: ["2"]
