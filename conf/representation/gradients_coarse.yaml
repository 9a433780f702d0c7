# Oriented gradients in cells of 8 pixels, for faces of about 100 pixels that are loosely aligned.
defaults:
  - gradients
  - _self_

blur: 8
step: 8
