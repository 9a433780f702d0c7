# Parameters and their defaults are fields of the plugins; `options` are those of a command.
defaults:
  - options
  - _self_
  - dataset: null
  - task: extrapolation
  - representation: default_for_${task}
  - model: default_for_${task}
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
lineup: {}
references: []

hydra:
  output_subdir: null
  job:
    name: stylecontent
  run:
    dir: ${outputs}/.hydra
  sweep:
    dir: ${outputs}/.hydra
    subdir: .
