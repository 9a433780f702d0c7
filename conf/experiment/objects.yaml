# @package _global_
# Name an object and its angle on a turntable, from every sixth view (Murase & Nayar 1995).
defaults:
  - override /dataset: objects
  - override /task: pose_estimation
  - override /representation: cropped_gradients
  - override /model: manifold

lineup:
  best: []
  paper: [representation=cropped, model=manifold_paper]
  uncropped: [representation=pixel, model=manifold_paper]
  nearest: [representation=cropped, model.interpolate=false]
