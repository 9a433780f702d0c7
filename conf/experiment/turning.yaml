# @package _global_
# Follow a turning object behind an occluder, and tell its view, from views learned beforehand.
defaults:
  - override /dataset: moving
  - override /task: tracking
  - override /representation: pixel
  - override /model: eigentracker

lineup:
  best: []
  paper: [model=eigentracker]
  adaptive: [model=adaptive]
  still: [model=still]
