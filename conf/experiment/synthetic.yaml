# @package _global_
# A tiny generated bilinear table, for tests and for timing the framework.
defaults:
  - override /dataset: synthetic
  - override /task: extrapolation
  - override /model: regularized

figures: false

lineup:
  best: []
  paper: [model=regularized_paper, model.rank=null]
  symmetric: [model=symmetric]
  nearest: [model=nearest]
  mean: [model=mean]
