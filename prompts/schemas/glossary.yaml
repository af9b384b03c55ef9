type: object
additionalProperties: false
required: "{{ ['terms'] if value('outline.yaml#language', 'en').split('-')[0] == 'en' else ['terms', 'labels'] }}"
properties:
  terms:
    type: array
    minItems: 2
    maxItems: 200
    items:
      type: object
      additionalProperties: false
      required: [term, definition, unit]
      properties:
        term: {type: string, minLength: 1, maxLength: 80}
        definition: {type: string, minLength: 4, maxLength: 400, description: In words that the learners know.}
        unit: {type: string, enum: "{{ values('outline.yaml#units.id') }}", description: Where it is first taught.}
  labels: # Claude is asked for a table as large as this as a list of pairs, so that its schema stays small.
    type: object
    additionalProperties: false
    description: >-
      Leave it out if the course is in English. Otherwise, each of these headings as a teacher would word it in the
      course's language. Every file and every export takes its headings from here.
    required: [
      Teacher's edition, Student's edition, Contents, "Everything on one page, for printing", Still open, Name,
      minutes, Outline, Learners, Big Ideas, Essential questions, Standards, unverified, Unit, Unit plan,
      Objectives, Misconceptions, "Objectives, lessons and assessments", Glossary, Term, Meaning, Lesson,
      Timetable, Equipment, Handout, Task, Rubric, Criterion, Beginning, Developing, Proficient, Advanced,
      Strong answer, Quiz, Answer key, Syllabus, Preparation, Steps, Check for understanding,
      Support and extension, Answers, Overview, What you will learn, Schedule, Assessment, What you need]
    properties:
      Teacher's edition: &label {type: string, minLength: 1, maxLength: 80}
      Student's edition: *label
      Contents: *label
      Everything on one page, for printing: *label
      Still open: *label
      Name: *label
      minutes: *label
      Outline: *label
      Learners: *label
      Big Ideas: *label
      Essential questions: *label
      Standards: *label
      unverified: *label
      Unit: *label
      Unit plan: *label
      Objectives: *label
      Misconceptions: *label
      Objectives, lessons and assessments: *label
      Glossary: *label
      Term: *label
      Meaning: *label
      Lesson: *label
      Timetable: *label
      Equipment: *label
      Handout: *label
      Task: *label
      Rubric: *label
      Criterion: *label
      Beginning: *label
      Developing: *label
      Proficient: *label
      Advanced: *label
      Strong answer: *label
      Quiz: *label
      Answer key: *label
      Syllabus: *label
      Preparation: *label
      Steps: *label
      Check for understanding: *label
      Support and extension: *label
      Answers: *label
      Overview: *label
      What you will learn: *label
      Schedule: *label
      Assessment: *label
      What you need: *label
      Answer: &added {type: string, minLength: 1, maxLength: 80, x-added: true}
      Marks: *added
      Unit of measurement: *added
      "True": *added
      "False": *added
      Tick all that apply.: *added
      Write the letter of each match.: *added
      Number them in order.: *added
      Slides: *added
      Safety: *added
      Key words: *added
      Large print: *added
      Adapted sheets: *added
      Easier to read: *added
      More support: *added
      More demanding: *added
      Also included: *added
      Asked for, but not included: *added
