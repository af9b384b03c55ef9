# A brief may fix `minutes` and `units` in its frontmatter.
type: object
additionalProperties: false
required: [title, learners, minutes, standards, big_ideas, essential_questions, units]
x-reply-requires: [language] # an outline that is stored without one counts as English
properties:
  language:
    type: string
    pattern: "^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$"
    description: Always give it. The language that the course is taught in, as a tag such as en-US, es-MX or ar.
  title: {type: string, minLength: 1, maxLength: 120}
  learners: {type: string, minLength: 4, maxLength: 900, description: "Who they are, and what they can already do."}
  minutes:
    type: integer
    description: All the teaching time that the brief gives, assessments included.
    minimum: "{{ value('brief.md#minutes', 10) }}"
    maximum: "{{ value('brief.md#minutes', 60000) }}"
  standards:
    type: array
    maxItems: 40
    description: Those that the course meets. One that has a code is an object; an expectation with none is plain text.
    items:
      anyOf:
        - type: object
          additionalProperties: false
          required: [code, statement, unverified]
          properties:
            code: {type: string, minLength: 1, maxLength: 80}
            statement: {type: string, minLength: 1, maxLength: 700}
            unverified: {type: boolean, description: "True, unless this very code is in the brief or a supporting file."}
        - {type: string, minLength: 1, maxLength: 500}
  big_ideas:
    type: array
    minItems: 1
    maxItems: 8
    items:
      type: object
      additionalProperties: false
      required: [id, statement]
      properties:
        id: {type: string, enum: "{{ ids('b', 8) }}"}
        statement: {type: string, minLength: 4, maxLength: 400}
  essential_questions:
    type: array
    minItems: 1
    maxItems: 10
    items: {type: string, minLength: 4, maxLength: 300}
  units:
    type: array
    minItems: "{{ value('brief.md#units', 1) }}"
    maxItems: "{{ value('brief.md#units', 30) }}"
    items:
      type: object
      additionalProperties: false
      required: [id, title, summary, big_ideas, minutes]
      properties:
        id: {type: string, enum: "{{ ids('u', value('brief.md#units', 30)) }}"}
        title: {type: string, minLength: 1, maxLength: 120}
        summary:
          type: string
          minLength: 4
          maxLength: 900
          description: What learners work out, and how. End with the setting of its performance task, which no other unit uses.
        big_ideas: {type: array, minItems: 1, maxItems: 8, items: {type: string, enum: "{{ ids('b', 8) }}"}}
        minutes: {type: integer, minimum: 10, maximum: "{{ value('brief.md#minutes', 60000) }}"}
  cannot_make:
    type: array
    maxItems: 10
    description: For the teacher, each thing that the brief asks for and that cannot be made, with what they get instead.
    items: {type: string, minLength: 4, maxLength: 400}
  slides: {type: boolean, description: True if the brief asks for slides.}
  adapted_sheets:
    type: array
    maxItems: 3
    description: >-
      The versions of each handout that the brief asks for: easier to read, with more support, or more demanding. Each
      costs as much as the handouts, so a class of mixed attainment is not reason enough.
    items: {type: string, enum: [easier, support, challenge]}
  home_languages:
    type: array
    maxItems: 12
    description: The home languages that the brief names for learners who are still learning the course's.
    items: {type: string, minLength: 2, maxLength: 60}
  large_print: {type: boolean, description: True if a learner needs large type or wide spacing.}
  handout_sides: {type: integer, minimum: 1, maximum: 20, description: "The most sides for a handout: the brief's limit, or else 4."}
  template:
    type: object
    additionalProperties: false
    description: Only if a file under sources/ is the school's template for lesson plans.
    required: [file, headings]
    properties:
      file: {type: string, pattern: "^sources/.+$"}
      headings:
        type: array
        minItems: 1
        maxItems: 30
        description: Every heading or label that is to be filled in, copied exactly and in order. Not its title or guidance.
        items: {type: string, minLength: 1, maxLength: 120}
