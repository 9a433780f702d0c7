# Deterding's vowels: 15 speakers x 11 vowels x 6 frames, with the usual split of 8 and 7 speakers.
defaults:
  - table
  - _self_

public: deterding-vowel
style: speaker
content: vowel
rename: {Speaker Number: speaker, Class: vowel, Train or Test: split, Sex: sex}
relabel:
  split: {Train: train, Test: test}
