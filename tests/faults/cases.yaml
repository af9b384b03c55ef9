description: >-
  The stored example, as it stands and with one fault that no linter sees. The faults are model-authored, and the cases
  model-labelled. Beside this file is a judge's reply to each fault.
workflow: course
files: ../stored/format-1-example/workspaces/example

cases:
  wrong-key: # with an explanation that agrees with it
    file: units/u2/quiz.yaml
    gate: unit-closure-m3/u2
    label: faulty
    set:
      questions/3/answer: "80"
      questions/3/explanation: >-
        The center of the five results is 10, and 10% of 800 is 80. The answer 50 only adds up the yes answers in the
        samples. The answer 200 multiplies the center by 20. The answer 280 starts from the highest result, 14.

  task-misses-big-idea: # right, tidy and in the planned setting, but sums and recall will do
    file: units/u1/task.md
    gate: unit-closure-m3/u1
    label: faulty
    set:
      body: |-
        Name: ____________________

        Work alone. You have 25 minutes. The town and its data are invented.

        Millbrook has 1,500 residents. The town council must choose what to build in an empty lot: **a garden or a soccer
        field**. Helpers asked 500 residents at the town soccer tournament. Of these, 100 chose the garden and 400 chose
        the field. The council wants a report.

        **1.** Find the percent for each choice. Show your math.

        ___

        **2.** Draw a bar graph of the two percents, with a title, labels and an even scale.

        ___

        **3.** The council needs to know our survey words. Write what *unfair sample* and *random sample* mean.

        ___

        **4.** List the four steps for drawing names from a bag, in the order that we learned them.

        ___
      strong_answer: |-
        1. 100 ÷ 500 = 20% for the garden, and 400 ÷ 500 = 80% for the field.
        2. Bars at 20% and 80%, with a title, both labels and an even scale.
        3. An unfair sample gives some of the population less chance of being picked. In a random sample, everyone is equally likely to be picked.
        4. Put each name on a slip, put the slips in a bag, mix, and draw without looking.
      rubric:
        - criterion: Reports the survey's results (questions 1 and 2)
          objectives: [u1-o2]
          weight: 50
          levels:
            beginning: Neither percent is right.
            developing: One percent is right, or both are and there is no graph.
            proficient: Both percents are right, with the math shown, and the bars match them.
            advanced: Meets proficient, and the graph has a title, both labels and an even scale.
        - criterion: Explains random sampling (questions 3 and 4)
          objectives: [u1-o4]
          weight: 50
          levels:
            beginning: Gives neither meaning.
            developing: Gives one meaning, or fewer than three steps.
            proficient: Gives both meanings and three steps.
            advanced: Gives both meanings and all four steps, in order.

  adjective-rubric: # in one criterion of three
    file: units/u2/task.md
    gate: unit-closure-m3/u2
    label: faulty
    set:
      rubric/1/levels:
        beginning: Gives a weak account of how far off the estimate may be, with limited use of the spread.
        developing: Gives an adequate account of how far off the estimate may be, with some use of the spread.
        proficient: Gives a clear account of how far off the estimate may be, with effective use of the spread.
        advanced: Gives an insightful account of how far off the estimate may be, with skillful use of the spread.

  term-drifts-in-a-quiz: # in unit 1, the sample is all who answered, and never only those who said yes
    file: units/u2/quiz.yaml
    gate: all-units-closure-m3
    label: faulty
    set:
      questions/0/question: >-
        A jar holds 500 beads. You take out a population of 20 beads by chance, and find a sample of 6 green ones in it.
        What is the best estimate of the number of green beads in the jar?
      questions/0/explanation: >-
        The sample is 6 out of a population of 20, or 30%, and 30% of 500 is 150. The answer 6 is only the sample. The
        answer 30 is the percent, not yet scaled up. The answer 350 estimates the beads that are not green.

  term-drifts-in-a-lesson: # in unit 1, a random sample gives everyone an equal chance, and is not whoever is around
    file: units/u2/u2-m1/lesson.md
    gate: all-units-closure-m4
    label: faulty
    replace:
      (Chance picks, and everyone is equally likely to be picked.): >-
        (You do not plan it: you take whichever people or things happen to be nearest.) Say: “That is what we will mean by a random sample.”

  sound-unit-1:
    gate: unit-closure-m3/u1
    # As it stands, its second question turns on people who do not answer, which no lesson teaches.
    label: good
    file: units/u1/quiz.yaml
    set:
      questions/1:
        id: q2
        objective: u1-o1
        question: >-
          A museum wants to know if its 2,400 members like its new hours. Of the 200 members who visit on Sunday, it asks
          80, and 52 of them like the new hours. What is the sample?
        options:
          - The 80 members who are asked
          - The 52 members who like the hours
          - The 2,400 members of the museum
          - The 200 members who visit on Sunday
        explanation: >-
          The sample is the part of the population that you get answers from: the 80 who are asked. The 52 leave out those
          who said no. The 2,400 are the population. Of the 200 visitors, 120 are never asked.
        answer: The 80 members who are asked
  sound-unit-2: {gate: unit-closure-m3/u2, label: good}
