# Linear discriminant analysis, with a little shrinkage.
defaults:
  - sklearn
  - _self_

classifier: LinearDiscriminantAnalysis
options: {solver: lsqr, shrinkage: 0.1}
rank: 200
