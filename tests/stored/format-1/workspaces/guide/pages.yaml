pages:
- id: p1
  title: Knots
- id: p2
  title: Knots
