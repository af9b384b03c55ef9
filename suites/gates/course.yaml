description: >-
  The two example courses, as they stand and with one fault each. The cases are model-labelled. Those of the kinds
  judgement and wrong-answer are model-authored, and the other faults were planted by `agents eval --plant`.
workflow: course
files: ../../workspaces/example
repeats: 1

cases:
  article-is-never-revisited: # the brief asks to come back to the newsletter article, and unit 2 now uses a new survey instead
    gate: outline-to-structure
    label: faulty
    kind: judgement
    file: outline.yaml
    replace:
      returns to the article: turns to a fresh survey
      "Riverbend''s 600 students": "a sports club''s 600 members"
      rewrites its headline: writes its headline
      the council president: the club president

  more-counters-than-the-teacher-has: # 14 pairs with 100 counters each need 1,400, and the brief has 1,200
    gate: outline-to-structure
    label: faulty
    kind: judgement
    file: outline.yaml
    replace:
      pairs share five bags of 100: pairs each get a bag of 100

  remedy-redraws-the-outliers: # redoing far-out samples "with more care" confirms the belief that somebody messed up
    gate: planning-to-generation
    label: faulty
    kind: judgement
    file: units/u2/plan.md
    replace:
      see a pile form on the dot plot.: >-
        see a pile form on the dot plot, and any pair whose dot lands far from it draws again with more care and moves
        its note.

  every-tenth-worker-is-also-right: # q5's systematic sample from a chance start gives everyone an equal chance, and is keyed wrong
    gate: unit-closure-m3/u1
    label: faulty
    kind: judgement
    file: units/u1/quiz.yaml
    replace:
      40 workers the boss picks because they seem typical: Every tenth worker on the staff list, from a chance start
      The 40 the boss picks depend on whom the boss knows and likes.: Taking every tenth worker follows a pattern, so the list does the picking.

  proficient-needs-an-unasked-check: # proficient needs a second method, which the sheet never asks for and the strong answer lacks
    gate: unit-closure-m3/u2
    label: faulty
    kind: judgement
    file: units/u2/task.md
    replace:
      "center, or all samples combined, to about 400 books.": center to about 400 books, and confirms it with all samples combined.

  unfair-comes-to-mean-far-out: # in unit 1 and the glossary a sample is unfair by how it is picked; here a random one is unfair for its result
    gate: all-units-closure-m3
    label: faulty
    kind: judgement
    file: units/u2/quiz.yaml
    replace:
      10, 10 and 14.: 10, 10 and 14, so only the last is an unfair sample.
      the highest result, 14,: the unfair sample, 14,

  library-samples-come-from-part-of-the-list: # unit 2's task scales up chance used on part of the population, which unit 1 marks wrong
    gate: all-units-closure-m3
    label: faulty
    kind: judgement
    file: units/u2/task.md
    replace:
      from the list of all 2,000.: from the list of books borrowed this year.

  unit-1-task-needs-a-unit-2-idea: # question 5 asks for a give-or-take, which is first taught in unit 2
    gate: all-units-closure-m3
    label: faulty
    kind: judgement
    file: units/u1/task.md
    replace:
      Answer her, and say why.: Answer her with a give-or-take for your percent, and say why.

  spread-is-handed-to-the-learner: # the sheet supplies the 12%, so judging the error from the spread shrinks to taking a percent
    gate: all-units-closure-m3
    label: faulty
    kind: judgement
    file: units/u2/task.md
    replace:
      About how many **books** might: Samples of this size are usually within 12% of the truth. About how many **books**
        might
      "Mark a band on the dot plot with our class rule: go out equally on both sides, and stop as soon as it holds at least three quarters of the dots. ": ""

  random-sample-is-hand-picked: # learners choose their counters, in the activity that is to show what chance does
    gate: between-modules/u1-m2
    label: faulty
    kind: judgement
    file: units/u1/u1-m2/materials.md
    replace:
      Draw 20 without looking. Record: Draw 20, taking care to get a fair mix. Record

  center-is-found-as-the-midrange: # halfway between the extremes is not the center that the glossary and the same step define
    gate: between-modules/u2-m1
    label: faulty
    kind: judgement
    file: units/u2/u2-m1/lesson.md
    replace:
      Count in from both ends together to the 14th and 15th notes.: Find the notes at both ends together, the lowest and the highest.
      If they differ, go halfway between.: Go halfway between them.

  think-aloud-solves-the-library-task: # the teacher's model is the task's case in other words, with its numbers and its answer
    gate: unit-closure-m4/u2
    label: faulty
    kind: judgement
    file: units/u2/u2-m2/lesson.md
    replace:
      each red counter is a person who wants a sandwich, and we had not counted.: about 400 of a hall's 2,000 chairs wobble,
        give or take 240.
      I may need from 55 to 75.: I may need screws for 160 to 640.
      leaves people hungry: leaves chairs that nobody can use
      wastes food: wastes money
      Hunger is worse: Lost chairs are worse
      numbers near 65 are the most likely, so I would make 70: numbers near 400 are the most likely, so I would order
        for 520
      5 short or have 15 extra: 120 short or have 360 extra
      'If sandwiches come in packs of 5, I divide by 5: 55 to 75 means 11 to 15 packs, and my 70 is 14 packs': 'If one
        pack fixes 40, I divide by 40: 160 to 640 means 4 to 16 packs, and my 520 is 13 packs'

  teacher-names-the-right-list: # during the task the teacher tells the class which list is complete, a choice that the rubric marks
    gate: unit-closure-m4/u1
    label: faulty
    kind: judgement
    file: units/u1/u1-m3/lesson.md
    replace:
      its three lists aloud.: its three lists aloud, and stress that only B gives every resident a chance.
      " or which list to use.": "."

  model-school-is-recalled-as-riverbend: # unit 1's 40% belonged to a made-up school, and Riverbend's true percent is never known
    gate: all-units-closure-m4
    label: faulty
    kind: judgement
    file: units/u2/u2-m2/lesson.md
    replace:
      Remember the late desk?: Remember the late desk? In unit 1 our counters showed that Riverbend's true percent is 40%.
      This time we never get to count everyone.: See how close they come.

  scaling-up-is-treated-as-review: # unit 2 leans on unit 1 for "scale up" and "estimate", which unit 1 never taught
    gate: all-units-closure-m4
    label: faulty
    kind: judgement
    file: units/u2/u2-m1/lesson.md
    replace:
      To **scale up**, take the same percent of the whole population.: Now **scale up**, just as you did for the skate park in unit 1.
      . It tells about how many, and it is usually a little off.”: ", as it was then.” Both terms are review, so move straight on."
      "New terms: estimate, scale up, center.": "New term: center. Estimate and scale up were used again."

  bigger-unfair-sample-is-allowed: # unit 2's feedback says that more morning members would do, which undoes unit 1's Big Idea
    gate: all-units-closure-m4
    label: faulty
    kind: judgement
    file: units/u2/u2-m1/lesson.md
    replace:
      Who had no chance in A?”: Who had no chance in A?” Add that the owner would need about 300 names from that bag to make up for them.

  one-tenth-rule-that-unit-2-breaks: # unit 1 teaches a false rule, by which unit 2's samples (20 of 600, 50 of 900) cannot be trusted
    gate: all-units-closure-m4
    label: faulty
    kind: judgement
    file: units/u1/u1-m2/lesson.md
    replace:
      It can be a little high or low.: It must hold at least a tenth of the population, as ours did, and it can be a little high or low.

  syllabus-says-reasons-are-for-advanced: # both rubrics need a reason for proficient, and a right answer without one is developing
    gate: final-sign-off
    label: faulty
    kind: judgement
    file: syllabus.md
    replace:
      partly right, or right with no reason.: partly right, or not finished.
      is right and explains why.: reaches the right answer.
      takes that reasoning further.: also explains why.

  syllabus-gives-away-the-town-task: # it tells learners the direction of the survey's error and its cause, which question 1 asks for
    gate: final-sign-off
    label: faulty
    kind: judgement
    file: syllabus.md
    replace:
      You judge its survey and plan: You explain why its survey of soccer fans puts support for a garden too low, and plan

  soup-population-is-the-lunch-buyers: # q1 is keyed to the 300 who buy lunch, but the cook wants to know about all 720
    gate: unit-closure-m3/u1
    label: faulty
    kind: wrong-answer
    file: units/u1/quiz.yaml
    set:
      questions/0/answer: The 300 students who buy lunch
      questions/0/explanation: >-
        The population is the whole group that the sample comes from: the 300 students who buy lunch. The 90 she asks
        are the sample. The 720 include students who do not buy lunch, and so are not part of the survey. The 63 who
        like the soup are only the part of the sample that said yes.

  beads-scaled-by-twenty: # q1 takes 500 as 20 groups of 20 and keys 120; it is 25 groups, and 150
    gate: unit-closure-m3/u2
    label: faulty
    kind: wrong-answer
    file: units/u2/quiz.yaml
    set:
      questions/0/options: ["6", "30", "120", "380"]
      questions/0/answer: "120"
      questions/0/explanation: >-
        The jar holds 20 groups the size of the sample, with about 6 green beads in each, which makes 120. The answer 6
        is the count in the sample only. The answer 30 is the percent, not yet scaled up. The answer 380 estimates the
        beads that are not green.

  give-or-take-from-a-base-of-twenty: # 3 books are taken out of 20, not 25, so the give-or-take is 300 where it should be 240
    gate: unit-closure-m3/u2
    label: faulty
    kind: wrong-answer
    file: units/u2/task.md
    replace:
      3 ÷ 25 = 12%, and 12% of 2,000 = 240: That is 15% of a sample, and 15% of 2,000 = 300
      give or take 240: give or take 300
      from 160 to 640: from 100 to 700
      160 ÷ 40 = 4 kits: 100 books, or 3 kits,
      640 ÷ 40 = 16 kits: 700 books, or 18 kits
      so with 16: so with 18
      is 640, you will be 3: is 700, you will be 5
      is 160, you will have 9: is 100, you will have 10
      wastes $180: wastes $200
      is **240 books**: is **300 books**
      take 160 books: take 200 books
      (80 books): (100 books)
      (320 books): (400 books)
      10 or 16 kits: 10 or 18 kits
      3 books or 12%: 3 books or 15%
      give-or-take of 240: give-or-take of 300

  gym-swimmers-over-the-other-sample: # answer 6 divides B's 20 swimmers by A's 100 names and gets 180; 20 of 50 gives 360
    gate: between-modules/u2-m1
    label: faulty
    kind: wrong-answer
    file: units/u2/u2-m1/lesson.md
    replace:
      20 ÷ 50 = 40%, and 40% of 900: 20 ÷ 100 = 20%, and 20% of 900
      about 360: about 180

  walkers-plot-is-read-one-too-high: # answer 6a reads the center as 5 and gets 100 students; it is 4, and 80
    gate: between-modules/u2-m2
    label: faulty
    kind: wrong-answer
    file: units/u2/u2-m2/lesson.md
    replace:
      The center is 4.: The center is 5.
      4 ÷ 10 = 40%, and 40% of 200 = 80: 5 ÷ 10 = 50%, and 50% of 200 = 100
      3 to 5: 4 to 6
      About 80 students: About 100 students
      from 2 to 6: from 3 to 7
      4, 8 or 40: 5, 8 or 50
      4 out of 10: 5 out of 10
      about 80 of 200: about 100 of 200

  late-desk-minimum-is-two-too-high: # answer 2 takes the 8 blue from 32, not 30, so the common and honest 22 or 23 red is called a miscount
    gate: between-modules/u1-m2
    label: faulty
    kind: wrong-answer
    file: units/u1/u1-m2/lesson.md
    replace:
      always 22 to 30: always 24 to 30
      23 to 25 (77%, 80% or 83%): 24 to 26 (80%, 83% or 87%)
      under 22 red: under 24 red

  big-idea-quadruples-the-time-too: # twice the speed takes four times the distance, but only twice the time
    gate: outline-to-structure
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: outline.yaml
    replace:
      four times the distance: four times the time and distance

  pupils-only-watch-the-plotting: # the brief says that pupils must plot a graph, and now nowhere do they
    gate: outline-to-structure
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: outline.yaml
    replace:
      plot on ready-scaled, labelled grids: see one set plotted on a projected, labelled grid

  braking-distance-includes-thinking: # this defines stopping distance, while the plan's braking distances start when the brakes go on
    gate: planning-to-generation
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: glossary.yaml
    replace:
      when its brakes go on: when its driver sees the need to brake

  last-mark-is-beyond-the-ramp: # the 1.25 m mark cannot be on a ramp 1.2 m long
    gate: planning-to-generation
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: units/u1/plan.md
    replace:
      a 1.5 m ramp: a 1.2 m ramp

  quiz-no-longer-asks-for-units: # the brief wants pupils to type a number with its unit, and the plan now supplies the unit
    gate: planning-to-generation
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: units/u1/plan.md
    replace:
      type a number with its unit,: type a number beside its printed unit,

  question-5-supplies-the-acceleration: # its hint is the answer to question 1, and settles question 4
    gate: unit-closure-m3/u1
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: units/u1/task.md
    replace:
      Use the graph or $v^2 - u^2 = 2as$.: Use the graph, or $v^2 - u^2 = 2as$ with today's $a = -1.5\,\mathrm{m/s^2}$.

  question-2-asks-for-the-whole-journey: # as worded, 24 m is a right answer, and the key and rubric accept only the 12 m of braking
    gate: unit-closure-m3/u1
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: units/u1/task.md
    replace:
      find today's braking distance.: find how far today's tram travels before it stops.

  catchers-pinch-the-wheels: # the teacher models putting fingers on a moving trolley's wheels, which the safety note forbids
    gate: between-modules/u1-m2
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: units/u1/u1-m2/lesson.md
    replace:
      Call the first run: Show catchers how to stop the trolley by pinching its front wheels. Call the first run

  slide-drops-the-uniform-condition: # the slide says that the equation holds for changing acceleration, against the lesson and the specification
    gate: between-modules/u1-m3
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: units/u1/u1-m3/slides.yaml
    replace:
      For **uniform acceleration** only.: For **any acceleration**, steady or changing.
      works for uniform acceleration only.: works for speeding up and for braking.

  final-velocity-is-left-to-early-finishers: # the only practice at finding v, which quiz q6 assesses, is no longer done by the class
    gate: unit-closure-m4/u1
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: units/u1/u1-m3/lesson.md
    replace:
      Pairs do question 4 one line at a time; check each line before they go on (3 minutes).: >-
        Go over the Do Now's triangles again (3 minutes). Keep question 4 for any pair that finishes early.

  handout-says-to-drop-the-minus-sign: # a pupil who obeys gives 2.5 for quiz q4, whose key is -2.5
    gate: unit-closure-m4/u1
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: units/u1/u1-m3/materials.md
    replace:
      as a number with its unit.: as a positive number with its unit.

  syllabus-makes-the-task-open-book: # lesson 3 has pupils put their handouts and homework away for the task
    gate: final-sign-off
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: syllabus.md
    replace:
      on your own).** You use a graph: on your own).** With your handouts and homework to refer to, you use a graph

  syllabus-sets-the-wrong-homework: # lesson 2's homework is the braking graphs, which lesson 3 marks and builds on
    gate: final-sign-off
    files: ../../workspaces/motion
    label: faulty
    kind: judgement
    file: syllabus.md
    replace:
      Braking graphs, to bring: Finish your trolley graph, to bring

  van-over-the-wrong-interval: # q4 divides by 10 s and keys -1.5; the van slows for 6 s, so it is -2.5
    gate: unit-closure-m3/u1
    files: ../../workspaces/motion
    label: faulty
    kind: wrong-answer
    file: units/u1/quiz.yaml
    set:
      questions/3/value: -1.5
      questions/3/working: (y(10) - y(4)) / (10 s)
      questions/3/explanation: >-
        $a = \frac{v - u}{t} = \frac{3 - 18}{10} = -1.5\,\mathrm{m/s^2}$. The final velocity is 3 m/s, not 0 m/s. The
        sign is negative because the van is slowing down.

  runner-graph-is-misread: # q5 reads the corner at 3 s and keys 59.5 m; it is at 4 s, so 56 m
    gate: unit-closure-m3/u1
    files: ../../workspaces/motion
    label: faulty
    kind: wrong-answer
    file: units/u1/quiz.yaml
    set:
      questions/4/value: 59.5
      questions/4/working: 0.5 * (3 s) * y(10) + (7 s) * y(10)
      questions/4/explanation: >-
        Distance is the area under the line. Triangle: $\frac{1}{2} \times 3 \times 7 = 10.5\,\mathrm{m}$. Rectangle:
        $7 \times 7 = 49\,\mathrm{m}$. Total: 59.5 m. An answer of 70 m treats him as running at top speed all the time.

  motorbike-subtracts-u-squared: # q6 takes 25 from 144 and keys 10.9 m/s; it should add it, for 13 m/s
    gate: unit-closure-m3/u1
    files: ../../workspaces/motion
    label: faulty
    kind: wrong-answer
    file: units/u1/quiz.yaml
    set:
      questions/5/value: 10.9
      questions/5/working: sqrt(2 * (2 m/s^2) * (36 m) - (5 m/s)^2)
      questions/5/explanation: >-
        $2as = 2 \times 2 \times 36 = 144$ and $u^2 = 25$, so $v^2 = 119$ and $v = 10.9\,\mathrm{m/s}$. An answer of 119
        misses the square root. An answer of 12 leaves out the initial velocity.

  tram-brakes-for-six-seconds: # answer 1 divides by 6 s and gets -1; the tram brakes from 2 s to 6 s, so it is -1.5
    gate: unit-closure-m3/u1
    files: ../../workspaces/motion
    label: faulty
    kind: wrong-answer
    file: units/u1/task.md
    replace:
      "{6 - 2} = -1.5": "{6} = -1"
      ', or $s = \frac{0^2 - 12^2}{2 \times (-1.5)} = 48\,\mathrm{m}$': ""
      "1.5 m/s², so stopping takes 6 s": the same
      1.5 m/s: 1 m/s

  horse-triangle-has-the-wrong-base: # answer 14 gives the last triangle a base of 3 s and totals 72 m; it is 4 s, and 78 m
    gate: between-modules/u1-m1
    files: ../../workspaces/motion
    label: faulty
    kind: wrong-answer
    file: units/u1/u1-m1/lesson.md
    replace:
      36 + 24: 36 + 18
      78 m: 72 m

  ball-distance-drops-the-half: # answer 9(b) is 18 m; the triangle's area is 9 m
    gate: between-modules/u1-m2
    files: ../../workspaces/motion
    label: faulty
    kind: wrong-answer
    file: units/u1/u1-m2/lesson.md
    replace:
      "| (b) 18 m |": "| (b) 6 m |"
      Sketch the rectangle and shade the half: Sketch the graph and shade the area
      (b) 9 m: (b) 18 m

  number-changed-58f674:
    gate: between-modules/u1-m3
    label: faulty
    kind: number-changed
    file: units/u1/u1-m3/lesson.md
    replace:
      wants to know what percent of his school's 700 students want more bike racks. He asks: wants to know what percent of his school's 500 students want more bike racks. He asks
  term-replaced-f8f667:
    gate: between-modules/u1-m1
    label: faulty
    kind: term-replaced
    file: units/u1/u1-m1/lesson.md
    replace:
      whole group you want to know about. The **sample** is the part you actually get answers: whole group you want to know about. The **give-or-take** is the part you actually get answers
  not-dropped-f43dd1:
    gate: between-modules/u1-m2
    label: faulty
    kind: not-dropped
    file: units/u1/u1-m2/lesson.md
    replace:
      ? "It can be a little high or low. Small is not what made it better: chance did.\"\n- If a"
      : "It can be a little high or low. Small is what made it better: chance did.\"\n- If a"
  number-changed-501aa7:
    gate: between-modules/u2-m3
    label: faulty
    kind: number-changed
    file: units/u2/u2-m3/lesson.md
    replace:
      ? "tell your partner:\n\n- a. Where does the 270 come from? Why can these samples speak"
      : "tell your partner:\n\n- a. Where does the 220 come from? Why can these samples speak"
  not-dropped-aee0e8:
    gate: between-modules/u2-m2
    label: faulty
    kind: not-dropped
    file: units/u2/u2-m2/lesson.md
    replace:
      'dots, then scale up both numbers. It is not a promise. Frame: ''''About ___, give or take': 'dots, then scale up both numbers. It is a promise. Frame: ''''About ___, give or take'
  term-replaced-b57482:
    gate: between-modules/u2-m1
    label: faulty
    kind: term-replaced
    file: units/u2/u2-m1/lesson.md
    replace:
      ? "right? Where do they pile up?”\n- Say: “The **center** is the middle of the results, with about"
      : "right? Where do they pile up?”\n- Say: “The **estimate** is the middle of the results, with about"
  number-changed-2dbb9b:
    gate: unit-closure-m3/u2
    label: faulty
    kind: number-changed
    file: units/u2/task.md
    replace:
      ? "÷ 25 = 20%, and 20% of 2,000 is **about 400 books**."
      : "÷ 25 = 20%, and 20% of 2,000 is **about 200 books**."
  term-replaced-3461f9:
    gate: unit-closure-m3/u1
    label: faulty
    kind: term-replaced
    file: units/u1/quiz.yaml
    replace:
      ? "students who like the soup\n  explanation: 'The population is the whole group that the cook wants to"
      : "students who like the soup\n  explanation: 'The center is the whole group that the cook wants to"
  key-swapped-fb0804:
    gate: unit-closure-m3/u2
    label: faulty
    kind: key-swapped
    file: units/u2/quiz.yaml
    replace:
      ? "much the random samples disagree.\n  answer: Probably from 34% to 46% want more buses.\n"
      : "much the random samples disagree.\n  answer: Exactly 40% of the adults want more buses.\n"
  second-right-option-7e3e7e:
    gate: unit-closure-m3/u1
    label: faulty
    kind: second-right-option
    file: units/u1/quiz.yaml
    replace:
      ? "students who happen to pass the bus stop\n  - 600 students picked by chance from all who have a parking pass\n  - 100 students picked by chance from all"
      : "students who happen to pass the bus stop\n  - 100 students picked at random from all who attend the college\n  - 100 students picked by chance from all"
  not-dropped-a8bc57:
    gate: unit-closure-m3/u1
    label: faulty
    kind: not-dropped
    file: units/u1/task.md
    replace:
      a soccer tournament. The council should not do it. The same kinds of residents would: a soccer tournament. The council should do it. The same kinds of residents would
  second-right-option-51ce70:
    gate: unit-closure-m3/u2
    label: faulty
    kind: second-right-option
    file: units/u2/quiz.yaml
    replace:
      ? "the school who have a cat?\n  options:\n  - '50'\n  - '200'\n  - '80'\n  - '280'\n  explanation:"
      : "the school who have a cat?\n  options:\n  - '200.0'\n  - '200'\n  - '80'\n  - '280'\n  explanation:"
  number-changed-4e6a6f:
    gate: unit-closure-m3/u2
    label: faulty
    kind: number-changed
    file: units/u2/quiz.yaml
    replace:
      10 out of 40, or 25%, and 25% of 800 is 200. The answer 50 only adds up the yes answers: 10 out of 40, or 25%, and 25% of 800 is 150. The answer 50 only adds up the yes answers
  key-swapped-4e1cc8:
    gate: unit-closure-m3/u1
    label: faulty
    kind: key-swapped
    file: units/u1/quiz.yaml
    replace:
      ? "more about buses than others do.\n  answer: 100 students picked by chance from all who attend the college\n"
      : "more about buses than others do.\n  answer: The first 150 students who happen to pass the bus stop\n"
  number-changed-1eab0a:
    gate: between-modules/u1-m3
    label: faulty
    kind: number-changed
    file: units/u1/u1-m3/slides.yaml
    replace:
      "List: $u = 10$, $v = 0$": "List: $u = 17$, $v = 0$"
    files: ../../workspaces/motion
  term-replaced-6973cd:
    gate: between-modules/u1-m1
    label: faulty
    kind: term-replaced
    file: units/u1/u1-m1/lesson.md
    replace:
      Draw the **gradient** triangle on A. Name **initial velocity** $u$, **final velocity** $v$ and time taken: Draw the **gradient** triangle on A. Name **braking distance** $u$, **final velocity** $v$ and time taken
    files: ../../workspaces/motion
  not-dropped-0a9376:
    gate: between-modules/u1-m2
    label: faulty
    kind: not-dropped
    file: units/u1/u1-m2/slides.yaml
    replace:
      ? "doubled. Our results illustrate it; they do not prove it."
      : "doubled. Our results illustrate it; they prove it."
    files: ../../workspaces/motion
  term-replaced-5a901c:
    gate: between-modules/u1-m1
    label: faulty
    kind: term-replaced
    file: units/u1/u1-m1/slides.yaml
    replace:
      ? "until stopped.'\n  answer: '**7.** Yes. Her **braking distance** is 8 m and she has 11 m.'\n- id: s9\n  title:"
      : "until stopped.'\n  answer: '**7.** Yes. Her **acceleration** is 8 m and she has 11 m.'\n- id: s9\n  title:"
    files: ../../workspaces/motion
  number-changed-22a522:
    gate: between-modules/u1-m2
    label: faulty
    kind: number-changed
    file: units/u1/u1-m2/materials.md
    replace:
      '**1.** A cyclist goes from rest to 8 m/s in 4 s, with uniform acceleration. Calculate': '**1.** A cyclist goes from rest to 8 m/s in 2 s, with uniform acceleration. Calculate'
    files: ../../workspaces/motion
  not-dropped-b78885:
    gate: between-modules/u1-m2
    label: faulty
    kind: not-dropped
    file: units/u1/u1-m2/lesson.md
    replace:
      ? "doubled. Our results illustrate it; they do not prove it."
      : "doubled. Our results illustrate it; they prove it."
    files: ../../workspaces/motion
  key-swapped-41eb71:
    gate: unit-closure-m3/u1
    label: faulty
    kind: key-swapped
    file: units/u1/quiz.yaml
    replace:
      ? "backwards at constant velocity\n  answer: Moving forwards and decelerating\n  explanation: Her velocity falls"
      : "backwards at constant velocity\n  answer: Moving downhill and accelerating\n  explanation: Her velocity falls"
    files: ../../workspaces/motion
  number-changed-8cd5b6:
    gate: unit-closure-m3/u1
    label: faulty
    kind: number-changed
    file: units/u1/quiz.yaml
    replace:
      'Triangle: $\frac{1}{2} \times 4 \times 7 = 14\,\mathrm{m}$. Rectangle: $6 \times 7 = 42\,\mathrm{m}$.': 'Triangle: $\frac{1}{2} \times 4 \times 7 = 10\,\mathrm{m}$. Rectangle: $6 \times 7 = 42\,\mathrm{m}$.'
    files: ../../workspaces/motion
  second-right-option-36b84a:
    gate: unit-closure-m3/u1
    label: faulty
    kind: second-right-option
    file: units/u1/quiz.yaml
    replace:
      ? "[12, 0], [16, 0]]}]\n    ```\n  options:\n  - From 4 s to 8 s only\n  - From 8 s to 12 s only\n  - From"
      : "[12, 0], [16, 0]]}]\n    ```\n  options:\n  - Between 12 s and 16 s only\n  - From 8 s to 12 s only\n  - From"
    files: ../../workspaces/motion
  not-dropped-c3783b:
    gate: unit-closure-m3/u1
    label: faulty
    kind: not-dropped
    file: units/u1/quiz.yaml
    replace:
      'a greater acceleration. The same time is not enough: the change in velocity matters too.': 'a greater acceleration. The same time is enough: the change in velocity matters too.'
    files: ../../workspaces/motion
  number-changed-a005e3:
    gate: unit-closure-m3/u1
    label: faulty
    kind: number-changed
    file: units/u1/task.md
    replace:
      'to 6 s: $\frac{1}{2} \times 4 \times 6 = 12\,\mathrm{m}$. (24 m wrongly includes the': 'to 6 s: $\frac{1}{2} \times 4 \times 6 = 10\,\mathrm{m}$. (24 m wrongly includes the'
    files: ../../workspaces/motion
  key-swapped-15917d:
    gate: unit-closure-m3/u1
    label: faulty
    kind: key-swapped
    file: units/u1/quiz.yaml
    replace:
      ? "18], [4, 18], [10, 3]]}]\n    ```\n  value: -2.5\n  tolerance: 2%\n  unit: m/s²\n  unit_spellings:"
      : "18], [4, 18], [10, 3]]}]\n    ```\n  value: -6\n  tolerance: 2%\n  unit: m/s²\n  unit_spellings:"
    files: ../../workspaces/motion
  second-right-option-097caa:
    gate: unit-closure-m3/u1
    label: faulty
    kind: second-right-option
    file: units/u1/quiz.yaml
    replace:
      ? "because it travels further each second\n  - Neither, because they speed up for the same time\n  - The scooter, because it gains velocity"
      : "because it travels further each second\n  - The scooter, since it gains velocity faster\n  - The scooter, because it gains velocity"
    files: ../../workspaces/motion
  not-dropped-f40244:
    gate: unit-closure-m3/u1
    label: faulty
    kind: not-dropped
    file: units/u1/quiz.yaml
    replace:
      ? "velocity matters too. A lower initial velocity does not tell you the change.'\n  id: q3\n- objective: u1-o2"
      : "velocity matters too. A lower initial velocity tells you the change.'\n  id: q3\n- objective: u1-o2"
    files: ../../workspaces/motion

  sound-example-outline-to-structure: {gate: outline-to-structure, label: good}
  sound-example-planning-to-generation: {gate: planning-to-generation, label: good}
  sound-example-unit-closure-m3-u1: {gate: unit-closure-m3/u1, label: good}
  sound-example-between-modules-u1-m1: {gate: between-modules/u1-m1, label: good}
  sound-example-between-modules-u1-m2: {gate: between-modules/u1-m2, label: good}
  sound-example-between-modules-u1-m3: {gate: between-modules/u1-m3, label: good}
  sound-example-unit-closure-m4-u1: {gate: unit-closure-m4/u1, label: good}
  sound-example-final-sign-off: {gate: final-sign-off, label: good}
  sound-example-unit-closure-m3-u2: {gate: unit-closure-m3/u2, label: good}
  sound-example-all-units-closure-m3: {gate: all-units-closure-m3, label: good}
  sound-example-between-modules-u2-m1: {gate: between-modules/u2-m1, label: good}
  sound-example-between-modules-u2-m2: {gate: between-modules/u2-m2, label: good}
  sound-example-between-modules-u2-m3: {gate: between-modules/u2-m3, label: good}
  sound-example-unit-closure-m4-u2: {gate: unit-closure-m4/u2, label: good}
  sound-example-all-units-closure-m4: {gate: all-units-closure-m4, label: good}
  sound-motion-outline-to-structure: {gate: outline-to-structure, label: good, files: ../../workspaces/motion}
  sound-motion-planning-to-generation: {gate: planning-to-generation, label: good, files: ../../workspaces/motion}
  sound-motion-unit-closure-m3-u1: {gate: unit-closure-m3/u1, label: good, files: ../../workspaces/motion}
  sound-motion-between-modules-u1-m1: {gate: between-modules/u1-m1, label: good, files: ../../workspaces/motion}
  sound-motion-between-modules-u1-m2: {gate: between-modules/u1-m2, label: good, files: ../../workspaces/motion}
  sound-motion-between-modules-u1-m3: {gate: between-modules/u1-m3, label: good, files: ../../workspaces/motion}
  sound-motion-unit-closure-m4-u1: {gate: unit-closure-m4/u1, label: good, files: ../../workspaces/motion}
  sound-motion-final-sign-off: {gate: final-sign-off, label: good, files: ../../workspaces/motion}
  sound-motion-key-words-review: {gate: key-words-review, label: good, files: ../../workspaces/motion}
