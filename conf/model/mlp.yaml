# A multi-layer perceptron with one hidden layer, the paper's baseline for vowels.
defaults:
  - sklearn
  - _self_

classifier: MLPClassifier
options: {hidden_layer_sizes: [88], activation: logistic, solver: lbfgs, max_iter: 200}
