language: en-US
title: Can you trust a survey?
learners: 28 Grade 7 students, 12 and 13 years old, who can find a percent and read a dot plot. Five are still learning English, and several rush to an answer and will not say why. They believe any number that comes with a percent sign, and they think that a big sample must be a fair one.
minutes: 300
standards:
- code: 7.SP.A.1
  statement: Explain that a sample can tell us about a population only when it represents that population, and that picking at random usually gives such a sample.
  unverified: false
- code: 7.SP.A.2
  statement: Estimate an unknown feature of a population from a random sample. Take several samples of one size, and use their spread to judge how far off an estimate may be.
  unverified: false
big_ideas:
- id: b1
  statement: A survey's percent speaks for a whole population only if the sample is like that population, and asking more people in the same unfair way does not fix an unfair sample.
- id: b2
  statement: Letting chance pick, with everyone equally likely to be picked, usually gives a sample that is like the population, even in ways nobody thought to check, as long as the sample is not tiny.
- id: b3
  statement: A random sample gives a useful estimate that is usually a little off, and how much random samples of the same size disagree tells you about how far off, even when you never learn the true answer.
essential_questions:
- When should I believe a number with a percent sign?
- Who was asked, how were they picked, and why does it matter?
- How can asking a few people tell us about everyone?
- How far off might we be, and how can we tell without asking everyone?
units:
- id: u1
  title: Who was asked?
  summary: 'Students work out that how people are picked decides whether a survey can speak for everyone. In lesson 1 they read the newsletter article, check its 80%, name the population and sample, and argue whom the late desk left out. In lesson 2 they first use dice to pick fairly from a numbered list, then sample a model school of counters whose true percent is known. Big late-desk samples (one quick class draw, the rest printed) keep missing on one side; smaller random ones usually land closer. Sentence frames and partner talk draw out reasons. The article and the list each fit on their lesson''s one double-sided sheet. Lesson 3 holds a short review and the performance task, printed separately, with no new idea: students judge a town''s large survey, taken at a soccer tournament, about what to build in an empty lot, and write the town council a plan for picking residents at random.'
  big_ideas:
  - b1
  - b2
  minutes: 150
- id: u2
  title: How far off might we be?
  summary: 'Students work out how to estimate from a random sample and say how far off they might be. In lesson 1, pairs share five bags of 100 counters with the same hidden mix, draw random samples of 20, put each sample back, and post whole-bag estimates on a sticky-note dot plot. In lesson 2 they use its center and spread to say ''about ___, give or take ___, because ___'', and two students quickly count a bag to check. The class returns to the article and, from random samples of Riverbend''s 600 students that fit on the lesson''s one double-sided sheet, rewrites its headline and answers the council president. Lesson 3 holds a short review and the performance task, printed separately, with no new idea or experiment: from printed random samples of one size, students estimate how many of a library''s 2,000 books need repair, say how far off they might be, and justify how many repair kits to order.'
  big_ideas:
  - b1
  - b2
  - b3
  minutes: 150
handout_sides: 2
slides: false
