# @package _global_
# Recognise and reconstruct faces that are 30% hidden (Black & Jepson 1996).
defaults:
  - override /dataset: orl
  - override /task: recognition_occluded
  - override /representation: pixel
  - override /model: masked

lineup:
  best: []
  paper: [model=robust]
  least_squares: [model=eigenfaces]
  discriminant: [representation=gradients_coarse, model=discriminant]
  bilinear: [model=mixture]
  nearest: [model=nearest]
