# @package _global_
# Relight a new face from one image under a new light (the paper's Section 7.2).
defaults:
  - override /dataset: yale_b
  - override /task: translation
  - override /representation: pixel
  - override /model: bayesian

lineup:
  best: []
  paper: [model=symmetric_paper]
  ratio: [model=ratio]
  uncorrected: [model=uncorrected]
  mean: [model=mean]

# The paper shows its faces (Fig. 10), and publishes no figure of error.
references: []
