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
  units: Units
  objectives: Objectives
  statement: Wording
  summary: What happens in it
  learners: Who the learners are
  adapted_sheets: Adapted handouts
  home_languages: Home languages, for key words
  template: Your school's lesson plan template
  headings: Headings to fill in
  labels: Headings in the course's language
  belief: What learners believe
  remedy: What puts it right
  strong_answer: A strong answer
  weight: Weight, in percent
  activities: Timetable
  safety: Safety note
  for_teacher: Notes for you
  notes: Speaker notes
  kind: Kind of question
  is_true: The statement is true
  value: The right number
  tolerance: How far off an answer may be
  accepted: Answers to accept
  answers: Right answers
  sequence: The right order
  pairs: Pairs to match
  point: What earns the marks
  activities[]: Activity
  rubric[]: Criterion
  mark_scheme[]: Point
  sequence[]: Step
  accepted[]: Answer
  pairs[]: Pair
  equipment[]: Item
  cannot_make[]: Request
  unit_spellings[]: Spelling
  home_languages[]: Language
  headings[]: Heading
  true-false: True or false
  credit: Credit line for the cover
# What the form for new work calls each of the workflow's options.
options:
  slides: Slides for each lesson
  easier_sheets: Handouts that are easier to read
  support_sheets: Handouts with more support
  challenge_sheets: Handouts that demand more
  home_languages: Key words in these home languages
  judge_model: The reviewers' model
# The steps whose files stand at the top of the course's page, with their links' words.
contents: {outline: Outline, syllabus: Syllabus, glossary: Glossary, key-words: Key words}
# The lists whose members are numbered, by what one member is called. Those with `opens_with` are on the course's page.
lists:
  Big Idea: {in: outline.yaml#big_ideas, optional: true}
  unit:
    in: outline.yaml#units
    opens_with: {plan: Unit plan}
    ends_with: {task: Task, quiz: Quiz}
    counted_in: [brief.md#units]
    adds_to: {minutes: [outline.yaml#minutes, brief.md#minutes]}
    covers: {big_ideas: Big Idea}
    described_in: [glossary.yaml, syllabus.md]
  objective: {in: units/*/plan.md#objectives}
  lesson:
    in: units/*/plan.md#modules
    opens_with:
      lesson: Lesson plan
      materials: Handout
      slides: Slides
      easier: Easier handout
      support: Handout with support
      challenge: Harder handout
    adds_to: {minutes: ["outline.yaml#units[*].minutes", outline.yaml#minutes, brief.md#minutes]}
    covers: {objectives: objective}
    described_in: [syllabus.md]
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
