title: Shadows
learners: Light travels in straight lines, so an object in its way leaves a shadow.
minutes: 180
standards:
- Light travels in straight lines, so an object in its way leaves a shadow.
big_ideas:
- id: b1
  statement: Light travels in straight lines, so an object in its way leaves a shadow.
- id: b2
  statement: Light travels in straight lines, so an object in its way leaves a shadow.
essential_questions:
- Why does my shadow move?
units:
- id: u1
  title: Light
  summary: Light travels in straight lines, so an object in its way leaves a shadow.
  big_ideas:
  - b1
  minutes: 90
- id: u2
  title: Light
  summary: Light travels in straight lines, so an object in its way leaves a shadow.
  big_ideas:
  - b2
  minutes: 90
