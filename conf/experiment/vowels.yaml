# @package _global_
# Name the vowels of new speakers, on Deterding's data (the paper's Section 6).
defaults:
  - override /dataset: deterding
  - override /task: classification
  - override /representation: pixel
  - override /model: hierarchical

lineup:
  best: []
  paper: [model=mixture_selected]
  nearest: [model=nearest]
  mlp: [model=mlp]
  lda: [model=lda]
  lda_per_style: [model=lda, model.standardize=style]
  svm: [model=svm]
  svm_per_style: [model=svm, model.standardize=style]

references:
  - {name: Bilinear model with EM, value: 0.77, source: "Freeman & Tenenbaum 1997, Section 6"}
  - {name: Nearest neighbour, value: 0.56, source: "Freeman & Tenenbaum 1997, Section 6"}
  - {name: Multi-layer perceptron, value: 0.51, source: "Freeman & Tenenbaum 1997, Section 6"}
