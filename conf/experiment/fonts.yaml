# @package _global_
# Draw the letters A to I of a new font from its other glyphs (the paper's Section 5).
defaults:
  - override /dataset: fonts
  - override /task: extrapolation
  - override /representation: pixel
  - override /model: aligned

lineup:
  best: []
  paper: [representation=coulomb, model=regularized_paper]
  selected: [representation=coulomb, model=regularized]
  paper_on_pixels: [representation=pixel, model=regularized_paper]
  nearest: [representation=pixel, model=nearest]
  mean: [representation=pixel, model=mean]
