# Pointing'04 faces: person x pose, in 3 tilts by 5 pans.
defaults:
  - faces
  - _self_

public: pointing04
