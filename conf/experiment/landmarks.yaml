# @package _global_
# Find the landmarks of new faces, from a rough box (Cootes et al. 1995, 1998).
defaults:
  - override /dataset: imm
  - override /task: alignment
  - override /representation: pixel
  - override /model: descent

lineup:
  best: []
  paper: [model=active_appearance]
  shape: [model=active_shape]
  stay: [model=stay]
