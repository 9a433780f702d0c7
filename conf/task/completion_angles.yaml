# Completion of a table of person x tilt x pan.
defaults:
  - completion
  - _self_

factors: [person, tilt, pan]
