# @package _global_
# Predict missing views of faces from three factors: person x tilt x pan.
defaults:
  - override /dataset: pointing04_all
  - override /task: completion_angles
  - override /representation: pixel
  - override /model: multilinear

lineup:
  best: []
  # The paper's two factors: each pair of angles is a pose of its own.
  paper: [model=symmetric]
  compact: [model=multilinear, +model.ranks.tilt=3, +model.ranks.pan=5]
  means: [model=additive]
