# Recognition with 30% of each face under a black block, under noise, and under a photograph.
defaults:
  - recognition
  - _self_

occluders: [black, noise, photograph]
