# The paper's colour protocol: train on 30 surfaces x 9 lights, then see 30 new ones under a new light.
defaults:
  - translation
  - _self_

draws: 100
new_contents: 30
known_styles: 9
known_contents: 30
scored_contents: null
