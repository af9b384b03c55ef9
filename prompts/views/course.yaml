# How `agents serve` and `agents export` show a course. No model reads this, so changing it costs nothing.
noun: course
brief: >-
  Say who the learners are, how many lessons you have and how long they are, what the class should learn, and what
  you have to teach with. Write in the language of the course.
title: outline.yaml#title
credit: brief.md#credit
language: outline.yaml#language
labels: glossary.yaml#labels
large_print: outline.yaml#large_print
themes: [sources/*.potx, sources/*.pptx] # as in the workflow's `slides` check
milestones:
  m1: What should learners understand?
  m2: What will they be able to do, and in what order?
  m3: What would prove it?
  m4: How will they get there?
  m5: What do we tell the learners?
names:
  outline-to-structure: Review of the outline
  planning-to-generation: Review of the plans and the glossary
  unit-closure-m3: Review of a unit's task and quiz
  all-units-closure-m3: Review of all the assessments together
  between-modules: Review of a lesson
  unit-closure-m4: Review of a unit's lessons
  all-units-closure-m4: Review of all the lessons together
  adapted-sheets: Review of a lesson's adapted sheets
  key-words-review: Review of the key words
  final-sign-off: Sign-off
  plan: Unit plans
  task: Tasks
  quiz: Quizzes
  lesson: Lessons
  materials: Handouts
  slides: Slides
  easier: Handouts that are easier to read
  support: Handouts with more support
  challenge: Handouts that demand more
# What a form calls a field, where its key would not do.
fields:
  modules: Lessons
  body: Text
  big_idea: Big Idea
  big_ideas: Big Ideas
  cannot_make: Asked for, but not included
  evidence: Assessed by
  handoff: What it hands on to the next lesson
  own_lesson: Your own lesson's file
  handout_sides: Most sides for a handout
  unverified: The code is not in your files
  unit_spellings: Other ways to type the unit
  practical: It needs a safety note
files:
  brief.md: course/brief.html
  outline.yaml: course/outline.html
  glossary.yaml: course/glossary.html
  syllabus.md: course/syllabus.html
  units/*/plan.md: course/plan.html
  units/*/task.md: course/task.html
  units/*/quiz.yaml: course/quiz.html
  units/*/*/lesson.md: course/lesson.html
  units/*/*/materials.md: course/materials.html
  units/*/*/slides.yaml: course/slides.html
  units/*/*/adapted/*.md: course/adapted.html
  key-words.yaml: course/key-words.html
book: course/book.html
