# Colour constancy on the assumption that every scene has the same maximum in each channel.
defaults:
  - gains
  - _self_

statistic: max
