# @package _global_
# Make a new person smile, from their other photographs, in shape-and-texture space.
defaults:
  - override /dataset: imm_cropped
  - override /task: extrapolation_smile
  - override /representation: morph
  - override /model: regularized_even

lineup:
  best: []
  paper: [model=regularized_paper, model.rank=null]
  pixels: [representation=pixel]
  nearest: [model=nearest]
  mean: [model=mean]
