agent: poet
delivers: poem.md
assertions:
- rubric:
    good: It is good.
cases:
  seen:
    brief: CASE=seen
    slice: trigger
  t1:
    brief: CASE=t1
    slice: target
  t2:
    brief: CASE=t2
    slice: target
  r1:
    brief: CASE=r1
    slice: regression
repeats: 1
judge:
  passes: 1
