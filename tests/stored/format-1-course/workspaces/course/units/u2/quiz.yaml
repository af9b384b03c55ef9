title: Quiz
minutes: 10
questions:
- id: q1
  objective: u2-o1
  question: Where is the shadow?
  options:
  - Behind
  - In front
  - Above
  explanation: Light travels in straight lines, so an object in its way leaves a shadow.
  answer: Behind
- id: q2
  objective: u2-o2
  question: Where is the shadow?
  options:
  - Behind
  - In front
  - Above
  explanation: Light travels in straight lines, so an object in its way leaves a shadow.
  answer: Behind
