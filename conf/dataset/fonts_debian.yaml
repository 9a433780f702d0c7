# About 150 text fonts in 13 families, as Debian and Ubuntu install them.
# The packages are fonts-cmu,
# fonts-dejavu, fonts-freefont-ttf, fonts-go, fonts-lato, fonts-liberation, fonts-open-sans and
# fonts-urw-base35.
defaults:
  - fonts
  - _self_

path:
  - /usr/share/fonts/fonts-go
  - /usr/share/fonts/opentype/urw-base35
  - /usr/share/fonts/truetype/cmu
  - /usr/share/fonts/truetype/dejavu
  - /usr/share/fonts/truetype/freefont
  - /usr/share/fonts/truetype/lato
  - /usr/share/fonts/truetype/liberation
  - /usr/share/fonts/truetype/open-sans
exclude: ["*Hairline*", "*Smallcaps*", "*Math*"]
