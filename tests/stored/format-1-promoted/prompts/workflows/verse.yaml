milestones:
  m1:
    - step: poem
      agent: poet
      reads: [brief.md]
      writes: poem.md
