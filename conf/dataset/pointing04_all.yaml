# Pointing'04 faces: person x pose, in 5 tilts by 9 pans.
defaults:
  - faces
  - _self_

public: pointing04
poses: 5x9
