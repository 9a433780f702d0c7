# All 21 text fonts that come with matplotlib.
defaults:
  - fonts
  - _self_

names:
  [DejaVuSans, DejaVuSans-Bold, DejaVuSans-Oblique, DejaVuSans-BoldOblique,
   DejaVuSansMono, DejaVuSansMono-Bold, DejaVuSansMono-Oblique, DejaVuSansMono-BoldOblique,
   DejaVuSerif, DejaVuSerif-Bold, DejaVuSerif-Italic, DejaVuSerif-BoldItalic,
   STIXGeneral, STIXGeneralBol, STIXGeneralItalic, STIXGeneralBolIta,
   cmb10, cmr10, cmss10, cmti10, cmtt10]
