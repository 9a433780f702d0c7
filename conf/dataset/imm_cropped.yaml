# IMM faces cut to one size around their landmarks: person x condition.
defaults:
  - imm
  - _self_

crop: 96
