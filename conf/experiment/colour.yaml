# @package _global_
# See new surfaces under a new light, and tell their colours in daylight (the paper's Section 7.1).
defaults:
  - override /dataset: spectra
  - override /task: translation_draws
  - override /representation: pixel
  - override /model: bayesian

lineup:
  best: []
  paper: [model=symmetric_paper, model.style_rank=3, model.content_rank=5]
  projection: [model=symmetric, model.style_rank=3, model.content_rank=5]
  grey_world: [model=grey_world]
  max_rgb: [model=max_rgb]
  uncorrected: [model=uncorrected]

references:
  - name: Symmetric bilinear model
    value: 0.07
    source: Freeman & Tenenbaum 1997, Section 7.1
    differs: One draw, from other linear models of spectra; the paper does not define its measure
  - name: No correction
    value: 54
    source: Freeman & Tenenbaum 1997, Section 7.1
    differs: One draw, from other linear models of spectra; the paper does not define its measure
