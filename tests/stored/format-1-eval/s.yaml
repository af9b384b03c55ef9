agent: poet
delivers: poem.md
assertions:
- file: poem.md
  forbid:
  - TODO
- rubric: from-brief
arms:
  old: {}
  new:
    append:
      poet: MARK=8
cases:
  sea: CASE=sea
repeats: 1
judge:
  passes: 1
