# Extended Yale B faces, cropped: light x person, under the 15 core lights.
defaults:
  - faces
  - _self_

public: extended-yale-b-cropped
