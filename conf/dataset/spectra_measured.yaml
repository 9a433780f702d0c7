# Measured reflectances under daylight, seen with 1% sensor noise.
defaults:
  - spectra
  - _self_

reflectances: measured
noise: 0.01
