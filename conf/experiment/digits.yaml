# @package _global_
# Name the spoken digits of a new speaker.
defaults:
  - override /dataset: speech
  - override /task: classification
  - override /representation: mfcc
  - override /model: hierarchical

lineup:
  best: []
  paper: [representation=mfcc+standardize, model=mixture_selected]
  nearest: [model=nearest]
  mlp: [model=mlp]
  lda: [model=lda]
  lda_per_style: [model=lda, model.standardize=style]
  svm: [model=svm]
  svm_per_style: [model=svm, model.standardize=style]
