# Model-authored, from a brief. All work on that brief is scored by these. Edit them, and it is scored again.
format: 1
description: 'For: CASE=sea'
requirements:
  R1:
    description: It rhymes.
    weight: 3
  R2:
    description: It is short.
    weight: 1
