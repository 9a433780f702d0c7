# Colour constancy on the assumption that every scene has the same mean colour.
defaults:
  - gains
  - _self_

statistic: mean
