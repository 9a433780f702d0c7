# @package _global_
# Predict the cells that are missing from a table: 30% of the glyphs of six fonts.
defaults:
  - override /dataset: fonts
  - override /task: completion
  - override /representation: pixel
  - override /model: symmetric

lineup:
  best: []
  # The paper fits complete tables only. This is its asymmetric model, truncated.
  paper: [model=asymmetric, model.rank=0.95]
  means: [model=additive]
