# @package _global_
# Recognise known people in new photographs (Turk & Pentland 1991).
defaults:
  - override /dataset: orl
  - override /task: recognition
  - override /representation: gradients_coarse
  - override /model: discriminant

lineup:
  best: []
  paper: [representation=pixel, model=eigenfaces]
  discriminant_pixels: [representation=pixel]
  bilinear: [representation=pixel, model=mixture]
  nearest: [representation=pixel, model=nearest]
  lda: [representation=pixel, model=lda]
  lda_gradients: [model=lda]
