# ORL faces: take x person.
defaults:
  - faces
  - _self_

public: orl-faces
