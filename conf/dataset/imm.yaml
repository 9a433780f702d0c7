# IMM faces: person x condition, with 58 landmarks.
defaults:
  - landmarks
  - _self_

public: imm-faces
eyes: standard
