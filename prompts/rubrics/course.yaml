description: A course as a teacher receives it, at any milestone from its assessments on.
requirements:
  brief:
    description: It is the course that the brief asks for, within its learners, length, equipment and other limits.
    weight: 2
    anchors:
      3: It cannot be run within a stated limit, or leaves out a stated wish.
      6: It keeps to the brief, but could be for any class.
      9: It is built on what the brief says of these learners.
  accuracy:
    description: Its statements, sums and keys are right, and each question has just one fair answer.
    weight: 3
    anchors:
      3: It would teach something false, or mark a right answer wrong.
      6: Nothing is false, but a careful learner could defend another answer.
      9: All of it survives your own working.
  alignment:
    description: What is assessed is what the objectives name, at the level of their verbs, and is taught first.
    weight: 2
    anchors:
      3: Objectives, teaching and assessment are about different things.
      6: They agree in topic, but an objective is tested below its verb or was never taught.
      9: Each objective can be followed from the plan to the evidence.
  thinking:
    description: A learner who had only memorised would do badly, and the wrong answers that it invites are real misconceptions.
    weight: 2
    anchors:
      3: Recall or guessing would do.
      6: It asks for reasons, but a taught phrase would earn the marks.
      9: It takes the main ideas into a new case.
  ready:
    description: >-
      A teacher could hand out its assessments and sheets tomorrow, and have them done in the minutes given. A plan is
      judged as a plan: if lessons are not among the files, their absence is no fault.
    anchors:
      3: A sheet lacks its data, texts or answers.
      6: It is complete, but needs explaining or more time.
      9: It can be handed out as it is.
