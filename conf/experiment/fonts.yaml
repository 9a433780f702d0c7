# @package _global_
# Draw the letters A to I of a new font from its other glyphs (the paper's Section 5).
defaults:
  - override /dataset: fonts
  - override /task: extrapolation
  - override /representation: coulomb
  - override /model: regularized

lineup:
  best: []
  paper: [representation=coulomb, model=regularized_paper]
  paper_on_pixels: [representation=pixel, model=regularized_paper]
  nearest: [representation=pixel, model=nearest]
  mean: [representation=pixel, model=mean]
