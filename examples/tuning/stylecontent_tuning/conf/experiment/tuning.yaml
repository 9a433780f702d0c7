# @package _global_
# Name the pitch of a new instrument's notes.
defaults:
  - override /dataset: notes
  - override /task: tuning

lineup:
  best: []
  loudest: [model.harmonics=1]
