# @package _global_
# Follow a target through a video from its first box (Black & Jepson 1996).
defaults:
  - override /dataset: videos
  - override /task: tracking
  - override /representation: pixel
  - override /model: adaptive

lineup:
  best: []
  paper: [model=eigentracker]
  still: [model=still]
