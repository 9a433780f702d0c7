# @package _global_
# Name the head poses of a new person (the paper's Section 6).
defaults:
  - override /dataset: pointing04
  - override /task: classification
  - override /representation: gradients
  - override /model: hierarchical

lineup:
  best: []
  paper: [representation=pixel, model=mixture_pose]
  nearest: [representation=pixel, model=nearest]
  lda: [model=lda]
  lda_per_style: [model=lda, model.standardize=style]
  svm: [model=svm]
  svm_per_style: [model=svm, model.standardize=style]

references:
  - name: Bilinear model with EM
    value: 0.81
    source: Freeman & Tenenbaum 1997, Section 6
    differs: 11 other people in 15 poses
  - name: Nearest neighbour
    value: 0.53
    source: Freeman & Tenenbaum 1997, Section 6
    differs: 11 other people in 15 poses
