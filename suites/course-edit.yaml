# The briefs are model-authored. To test an edit of your own, copy this file and change the second arm.
description: Does one more paragraph in the generator's prompt make a course's assessments better?

workflow: course
milestone: m3
repair: false # each file is written once, so that the prompt is compared and not the gates
arms:
  current: {}
  edited:
    append:
      generator: >-
        Before you write an assessment, picture a learner who has memorised every definition and understood nothing.
        Write it so that this learner fails, and so that each wrong answer shows the teacher which misconception it was.

delivers: [outline.yaml, glossary.yaml, units/]
task: Plan the course, and write each unit's performance task and quiz. Lessons are not asked for yet.
assertions:
  - {workflow: course, milestone: m3} # the share of files that pass the linter
  - {rubric: course, weight: 4}
repeats: 2
limits: {minutes: 20, budget: 1.5}

cases:
  fractions: >-
    Comparing fractions, for nine-year-olds: one unit of three 40-minute lessons. They think that a bigger denominator
    makes a bigger fraction. We have paper, scissors and rulers.
  circuits: >-
    Simple circuits, for 11-year-olds: one unit of three 50-minute lessons. Many believe that a bulb uses up the
    current. We have cells, bulbs and wires for eight groups, and no meters.
  sources: >-
    Weighing historical sources, for 14-year-olds: one unit of three 50-minute lessons. They trust any eyewitness, and
    throw out any source that has a bias. Supply every text yourself, and say which are invented.
  argument: >-
    Writing a paragraph that argues, for 12-year-olds, a third of whom are learning English: one unit of three
    45-minute lessons. They repeat their opinion in place of giving a reason. No homework.
  interest: >-
    Compound interest and debt, for adults in an evening class: one unit of two 90-minute sessions. They are anxious
    about mathematics, and have calculators but no algebra.
  selection: >-
    Natural selection, for 15-year-olds: one unit of three 55-minute lessons. They think that animals change because
    they need to. We have dried beans, tweezers and coloured paper, and no laboratory.
  loops: >-
    Loops and variables in Python, for 13-year-olds who have only used print: one unit of three 45-minute lessons.
    The assessments are on paper. They read x = x + 1 as an equation.
  seasons: >-
    Why there are seasons, for ten-year-olds in New Zealand: one unit of three 45-minute lessons. They think that
    summer comes when the Earth is nearer the Sun. We have a globe, torches and squared paper.
