# A support vector machine with a Gaussian kernel.
defaults:
  - sklearn
  - _self_

classifier: SVC
options: {C: 10}
