# Oriented gradients of a cropped object, blurred so that they change smoothly as it turns.
defaults:
  - cropped+gradients
  - _self_

gradients:
  blur: 4
  step: 4
