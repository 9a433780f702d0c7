# Peterson and Barney's formants: 76 speakers x 10 vowels x 2 repetitions.
defaults:
  - table
  - _self_

public: peterson-barney
style: speaker
content: vowel
