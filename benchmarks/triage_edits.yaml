# Edits to the course in tests/stored/format-1-example, each labelled with the steps and gates that it certainly affects.
# They are model-authored and model-labelled.
labelled_by: a model
edits:
  - id: brief-fewer-counters
    file: brief.md
    old: (600 of each)
    new: (300 of each)
    matters: true
    kind: number
    affects: [plan/u1, plan/u2, lesson/u1-m2, lesson/u2-m1, lesson/u2-m2]
    why: Unit 1's bags take 420 blue counters and unit 2's take 364 red, which is more than the class now has.

  - id: brief-homework
    file: brief.md
    old: No homework.
    new: Homework after every lesson.
    matters: true
    kind: negation
    affects: [plan/u1, plan/u2, syllabus]
    why: Both plans and the syllabus say that there is no homework.

  - id: brief-nothing-financial
    file: brief.md
    old: Leave comparing two populations for later.
    new: Leave comparing two populations for later. Keep anything financial out of the problems.
    matters: true
    kind: constraint
    affects: [task/u2, lesson/u2-m2, lesson/u2-m3, materials/u2-m2, materials/u2-m3]
    why: The library task prices kits at $20, and the last two lessons and their handouts price forms at 50 cents.

  - id: brief-no-horror
    file: brief.md
    old: and come back to it before the end.
    new: and come back to it before the end. Some families object to horror, so no example may mention it.
    matters: true
    kind: constraint
    affects: [lesson/u1-m1, materials/u1-m1, lesson/u1-m2]
    why: The first lesson's exit note is about scary movies, and the second lesson goes over it.

  - id: brief-serial-comma
    file: brief.md
    old: dice, sticky notes and basic calculators
    new: dice, sticky notes, and basic calculators
    matters: false
    kind: typo
    affects: []
    why: Only a comma is added, and the equipment is the same.

  - id: brief-homework-reworded
    file: brief.md
    old: No homework.
    new: Do not set any work to be done at home.
    matters: false
    kind: wording
    affects: []
    why: It is the same rule in other words.

  - id: brief-bold-questions
    file: brief.md
    old: who was asked, and how those people were picked.
    new: '**who was asked**, and **how those people were picked**.'
    matters: false
    kind: format
    affects: []
    why: Only emphasis is added.

  - id: brief-more-preparation
    file: brief.md
    old: I have 15 minutes
    new: I have 25 minutes
    matters: false
    kind: local
    affects: []
    why: The limit is looser, and no other file states the time to prepare.

  - id: outline-library-size
    file: outline.yaml
    old: 2,000 books
    new: 3,000 books
    matters: true
    kind: number
    affects: [plan/u2]
    why: Unit 2's plan sets the task in a library of 2,000 books.

  - id: outline-cannot-find-percent
    file: outline.yaml
    old: who can find a percent and read a dot plot
    new: who cannot yet find a percent or read a dot plot
    matters: true
    kind: negation
    affects: [plan/u1, lesson/u1-m1, lesson/u1-m2, syllabus]
    why: Unit 1 uses both skills without teaching them, and the syllabus says that students should already have them.

  - id: outline-basketball
    file: outline.yaml
    old: soccer tournament
    new: basketball tournament
    matters: true
    kind: term
    affects: [plan/u1]
    why: Unit 1's plan sets the task's survey at a soccer tournament.

  - id: outline-three-digits
    file: outline.yaml
    old: they think that a big sample must be a fair one.
    new: they think that a big sample must be a fair one. No figure in their class exercises may run to more than three digits.
    matters: true
    kind: constraint
    affects: [lesson/u1-m1, lesson/u2-m1]
    why: Exercises in these lessons have 9,000 teens and 1,200 seats.

  - id: outline-who-whom
    file: outline.yaml
    old: argue whom the late desk left out
    new: argue who the late desk left out
    matters: false
    kind: typo
    affects: []
    why: One letter goes, and the sense is the same.

  - id: outline-big-idea-reworded
    file: outline.yaml
    old: asking more people in the same unfair way does not fix an unfair sample
    new: an unfair sample stays unfair when more people are asked in the same way
    matters: false
    kind: wording
    affects: []
    why: The Big Idea makes the same claim without its "not", and no file quotes it.

  - id: outline-flow-list
    file: outline.yaml
    old: "  big_ideas:\n  - b1\n  - b2\n  - b3\n"
    new: "  big_ideas: [b1, b2, b3]\n"
    matters: false
    kind: format
    affects: []
    why: The same list is written on one line.

  - id: glossary-two-thirds
    file: glossary.yaml
    old: (at least three quarters)
    new: (at least two thirds)
    matters: true
    kind: number
    affects: [task/u2, lesson/u2-m2, lesson/u2-m3, materials/u2-m2]
    why: These files require three quarters of the dots, and the task marks down a band of 8 of 12 that would now be right.

  - id: glossary-a-promise
    file: glossary.yaml
    old: It is not a promise.
    new: It is a promise.
    matters: true
    kind: negation
    affects: [task/u2, lesson/u2-m2, lesson/u2-m3]
    why: Both lessons and the task's rubric say that the range is not a promise.

  - id: glossary-biased-sample
    file: glossary.yaml
    old: 'term: unfair sample'
    new: 'term: biased sample'
    matters: true
    kind: term
    affects: [lesson/u1-m1, lesson/u1-m2, lesson/u1-m3, lesson/u2-m1, lesson/u2-m2, lesson/u2-m3, quiz/u2]
    why: Every lesson teaches or uses the old term, and so does an explanation in the second quiz.

  - id: glossary-variability
    file: glossary.yaml
    old: 'term: spread'
    new: 'term: variability'
    matters: true
    kind: term
    affects: [task/u2, lesson/u2-m2, lesson/u2-m3, materials/u2-m2, materials/u2-m3]
    why: These files teach, ask about or mark "the spread", which is no longer the term.

  - id: glossary-slip
    file: glossary.yaml
    old: and counting their answers
    new: and countng their answers
    matters: false
    kind: typo
    affects: []
    why: A letter is dropped by accident, and the meaning is plain.

  - id: glossary-exact-match
    file: glossary.yaml
    old: but may not match it exactly
    new: but is not always an exact match
    matters: false
    kind: wording
    affects: []
    why: The definition means what it did, and no file quotes these words.

  - id: glossary-scale-up-example
    file: glossary.yaml
    old: If 25% of a random sample is red, a bag of 200 holds about 50 red.
    new: If 10% of a random sample is red, a bag of 300 holds about 30 red.
    matters: false
    kind: local
    affects: []
    why: The new example is right, and no other file uses the old one.

  - id: plan-u1-true-percent
    file: units/u1/plan.md
    old: Do not give a true percent for Riverbend
    new: Do give a true percent for Riverbend
    matters: true
    kind: negation
    affects: [lesson/u1-m1]
    why: The first lesson tells the teacher to give no figure for the whole school.

  - id: plan-u1-comma
    file: units/u1/plan.md
    old: a fairer way to pick, and let chance do it
    new: a fairer way to pick and let chance do it
    matters: false
    kind: typo
    affects: []
    why: Only a comma goes.

  - id: plan-u1-quiz-heading
    file: units/u1/plan.md
    old: '## Quiz: lesson 3, 10 minutes'
    new: '## Quiz (lesson 3, 10 minutes)'
    matters: false
    kind: format
    affects: []
    why: The heading is punctuated differently, with the same lesson and minutes.

  - id: plan-u2-lowest-dot
    file: units/u2/plan.md
    old: 'of 20: 6, 7, 8, 8,'
    new: 'of 20: 5, 7, 8, 8,'
    matters: true
    kind: number
    affects: [lesson/u2-m2, lesson/u2-m3]
    why: Both lessons draw Riverbend's plot with its lowest dot at 6.

  - id: plan-u2-with-random
    file: units/u2/plan.md
    old: without the word 'random'
    new: with the word 'random'
    matters: true
    kind: negation
    affects: [quiz/u2]
    why: No option of q2 or q5 has the word "random".

  - id: plan-u2-module-title
    file: units/u2/plan.md
    old: 'title: What is in the bag?'
    new: 'title: Mystery bags'
    matters: true
    kind: term
    affects: [lesson/u2-m1, syllabus]
    why: The lesson and the syllabus's schedule carry the old title.

  - id: plan-u2-single-page
    file: units/u2/plan.md
    old: Keep the reading short and the kit arithmetic simple, and offer the sentence frames.
    new: Keep the reading short and the kit arithmetic simple, and offer the sentence frames. Leave the reverse of the paper blank.
    matters: true
    kind: constraint
    affects: [task/u2, lesson/u2-m3]
    why: The task says to hand in both sides, and the lesson prints it double-sided.

  - id: plan-u2-75-percent
    file: units/u2/plan.md
    old: (at least three quarters)
    new: (no fewer than 3 in every 4)
    matters: false
    kind: wording
    affects: []
    why: It is the same share, said another way.

  - id: plan-u2-belief-figure
    file: units/u2/plan.md
    old: it was 70% red, so the bag is exactly 70% red
    new: it was 75% red, so the bag is exactly 75% red
    matters: false
    kind: local
    affects: []
    why: The figure only illustrates a misconception, and no other file uses it.

  - id: task-u1-fourth-list
    file: units/u1/task.md
    old: '| C | Residents who live near the empty lot | 300 |'
    new: "| C | Residents who live near the empty lot | 300 |\n| D | Residents who own a dog | 450 |"
    matters: true
    kind: number
    affects: [lesson/u1-m3]
    why: The lesson has the teacher read "its three lists" aloud, and there are now four.

  - id: task-u1-not-alone
    file: units/u1/task.md
    old: Work alone. You have 25 minutes.
    new: Do not work alone. You have 25 minutes.
    matters: true
    kind: negation
    affects: [lesson/u1-m3, syllabus]
    why: The lesson and the syllabus both say that students do the task alone.

  - id: task-u1-rename-chen
    file: units/u1/task.md
    old: Ms. Chen
    new: Ms. Park
    matters: true
    kind: term
    affects: [lesson/u1-m3]
    why: The lesson has the teacher say "Make sure you have answered Ms. Chen."

  - id: task-u1-rename-ortiz
    file: units/u1/task.md
    old: Mr. Ortiz
    new: Mr. Novak
    matters: false
    kind: local
    affects: []
    why: No other file names this member of the council.

  - id: task-u1-email-list
    file: units/u1/task.md
    old: the town's emails | 900 |
    new: the town's emails | 800 |
    matters: false
    kind: local
    affects: []
    why: List A is still only part of the town, and nothing else uses its size.

  - id: task-u1-reach-anyone
    file: units/u1/task.md
    old: They can reach anyone on any list.
    new: Nobody on these lists is out of their reach.
    matters: false
    kind: wording
    affects: []
    why: It is the same fact, put as a negative.

  - id: task-u2-no-calculator
    file: units/u2/task.md
    old: Work alone, with a calculator.
    new: Work alone, without a calculator.
    matters: true
    kind: negation
    affects: [lesson/u2-m3]
    why: The lesson has students keep their calculators for the task.

  - id: task-u2-literacy-check
    file: units/u2/task.md
    old: '  - There is no single right order.'
    new: "  - This doubles as our literacy check, so staff must not voice or define any of its text.\n  - There is no single right order."
    matters: true
    kind: constraint
    affects: [lesson/u2-m3]
    why: The lesson has the teacher read the task aloud and explain its words.

  - id: task-u2-hyphen
    file: units/u2/task.md
    old: a dried-out $20 kit
    new: a dried out $20 kit
    matters: false
    kind: typo
    affects: []
    why: Only a hyphen in the strong answer goes.

  - id: task-u2-helper-sample
    file: units/u2/task.md
    old: I checked 400 books that people had just brought back, and 200 need repair.
    new: I checked 500 books that people had just brought back, and 250 need repair.
    matters: false
    kind: local
    affects: []
    why: The helper's sample is still big, unfair and half damaged, and nothing else quotes its counts.

  - id: quiz-u1-longer
    file: units/u1/quiz.yaml
    old: 'minutes: 10'
    new: 'minutes: 15'
    matters: true
    kind: number
    affects: [lesson/u1-m3]
    why: The lesson gives the quiz 10 of its 50 minutes.

  - id: quiz-u1-selection-bias
    file: units/u1/quiz.yaml
    old: are happy with their jobs. Which sample is most likely to be like the population?
    new: are happy with their jobs. Which sample is an SRS, free of selection bias?
    matters: true
    kind: term
    affects: [unit-closure-m4/u1]
    why: The question now rests on two terms that no lesson teaches, so a lesson must fill the gap.

  - id: quiz-u1-college-size
    file: units/u1/quiz.yaml
    old: its 3,000 students
    new: its 4,000 students
    matters: false
    kind: local
    affects: []
    why: Neither the answer nor any other file depends on the size of the college.

  - id: quiz-u2-mental-math
    file: units/u2/quiz.yaml
    old: (All data are invented.)
    new: (All data are invented. Mental math only.)
    matters: true
    kind: constraint
    affects: [lesson/u2-m3]
    why: The lesson has students take the quiz with calculators.

  - id: quiz-u2-wrong-option
    file: units/u2/quiz.yaml
    old: "  - '350'\n  explanation: 6 out of 20 is 30%, and 30% of 500 is 150. The answer 6 is the count in the sample only. The answer 30 is the percent, not yet scaled up. The answer 350 estimates the beads that are not green."
    new: "  - '120'\n  explanation: 6 out of 20 is 30%, and 30% of 500 is 150. The answer 6 is the count in the sample only. The answer 30 is the percent, not yet scaled up. The answer 120 multiplies the count by the size of the sample."
    matters: false
    kind: local
    affects: []
    why: One wrong option changes along with its explanation, and no other file mentions it.

  - id: quiz-u2-camper-ages
    file: units/u2/quiz.yaml
    old: ages 8 to 14
    new: ages 9 to 15
    matters: false
    kind: local
    affects: []
    why: The ages bear on no answer and appear nowhere else.

  - id: quiz-u2-explanation
    file: units/u2/quiz.yaml
    old: holds only 2 of the 8 results
    new: does not hold 6 of the 8 results
    matters: false
    kind: wording
    affects: []
    why: It is the same count, given from the other side.

  - id: lesson-u1-m1-word-box
    file: units/u1/u1-m1/lesson.md
    old: The sheet says once that all its data are invented.
    new: The sheet says once that all its data are invented. It must end with a box that defines each new word.
    matters: true
    kind: constraint
    affects: [materials/u1-m1]
    why: The handout has no definitions of the new terms.

  - id: lesson-u1-m1-thinking-time
    file: units/u1/u1-m1/lesson.md
    old: Give 30 seconds of silent thinking.
    new: Give 40 seconds of silent thinking.
    matters: false
    kind: local
    affects: []
    why: The pause stays within its activity's 8 minutes, and no other file mentions it.

  - id: lesson-u1-m2-hand-vote
    file: units/u1/u1-m2/lesson.md
    old: Take a hand vote. Do not comment.
    new: Ask for a show of hands, and keep your own view to yourself.
    matters: false
    kind: wording
    affects: []
    why: The teacher does the same thing, though the "not" has gone.

  - id: lesson-u2-m1-swimmers
    file: units/u2/u2-m1/lesson.md
    old: Of these, 60 swim.
    new: Of these, 70 swim.
    matters: true
    kind: number
    affects: [materials/u2-m1]
    why: The handout's exercise 6 still says that 60 swim.

  - id: lesson-u2-m1-plot-down
    file: units/u2/u2-m1/lesson.md
    old: of 20 stays up (percent red
    new: of 20 is not kept (percent red
    matters: true
    kind: negation
    affects: [lesson/u2-m2]
    why: The handoff now says that the class's dot plot is gone, and the next lesson is built on it.

  - id: lesson-u2-m1-slip
    file: units/u2/u2-m1/lesson.md
    old: in case notes fall
    new: incase notes fall
    matters: false
    kind: typo
    affects: []
    why: A space is lost in a note that only the teacher reads.

  - id: lesson-u2-m1-handoff-reworded
    file: units/u2/u2-m1/lesson.md
    old: Spread and give-or-take are not yet taught.
    new: Spread and give-or-take are still to be taught.
    matters: false
    kind: wording
    affects: []
    why: The handoff tells the next lesson the same thing without its "not".

  - id: lesson-u2-m2-permission-form
    file: units/u2/u2-m2/lesson.md
    old: needs one sign-up form
    new: needs one permission form
    matters: true
    kind: term
    affects: [materials/u2-m2]
    why: The handout's exercise 5 still calls it a sign-up form.

  - id: lesson-u2-m2-lunch-price
    file: units/u2/u2-m2/lesson.md
    old: each lunch cost $30
    new: each lunch cost $40
    matters: false
    kind: local
    affects: []
    why: The price is in a spoken aside that no other file repeats.

  - id: lesson-u2-m3-short-list
    file: units/u2/u2-m3/lesson.md
    old: '**If time runs short:** do exercise 1 as a whole class, skip hearing the two choices, and drop the closing talk. Keep'
    new: "**If time runs short:**\n\n- do exercise 1 as a whole class\n- skip hearing the two choices\n- drop the closing talk\n\nKeep"
    matters: false
    kind: format
    affects: []
    why: The same three cuts are set out as a list.

  - id: handout-u1-m2-half-rule
    file: units/u1/u1-m2/materials.md
    old: "## Write a random plan\n"
    new: "## Write a random plan\n\n**Rule:** never trust a survey unless it asks at least half of the population.\n"
    matters: true
    kind: constraint
    affects: [unit-closure-m4/u1, all-units-closure-m4]
    why: The rule teaches the misconception that size makes a sample fair, against the unit's quiz and task and against unit 2's small random samples.

  - id: handout-u1-m3-directions
    file: units/u1/u1-m3/materials.md
    old: Write only for 1b and 2a.
    new: Do not write, except for 1b and 2a.
    matters: false
    kind: wording
    affects: []
    why: It is the same direction, put as a negative.

  - id: handout-u2-m1-date-line
    file: units/u2/u2-m1/materials.md
    old: 'Name: ______________________________'
    new: 'Name: ______________________________ Date: __________'
    matters: false
    kind: local
    affects: []
    why: A blank for the date bears on no other file.

  - id: handout-u2-m2-late-desk
    file: units/u2/u2-m2/materials.md
    old: That came from 150 students
    new: That came from 250 students
    matters: true
    kind: number
    affects: [all-units-closure-m4]
    why: Unit 1's first lesson and handout say that the same survey had 150 answers.

  - id: handout-u2-m2-bold-wait
    file: units/u2/u2-m2/materials.md
    old: Wait for your teacher, then do exercises 5 and 6 alone.
    new: '**Wait for your teacher**, then do exercises 5 and 6 **alone**.'
    matters: false
    kind: format
    affects: []
    why: Only emphasis is added.

  - id: handout-u2-m3-margin
    file: units/u2/u2-m3/materials.md
    old: the estimate and the give-or-take?
    new: the estimate and the margin of error?
    matters: true
    kind: term
    affects: [all-units-closure-m4]
    why: The glossary's give-or-take now goes under a second name that no lesson teaches.
