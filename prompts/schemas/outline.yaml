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
  # The step's task says what the rest mean, since Claude refuses a schema that is much larger.
  cannot_make: {type: array, items: {type: string}}
  slides: {type: boolean}
  adapted_sheets: {type: array, items: {type: string, enum: [easier, support, challenge]}}
  home_languages: {type: array, items: {type: string}}
  large_print: {type: boolean}
  handout_sides: {type: integer, minimum: 1}
  template:
    type: object
    additionalProperties: false
    required: [file, headings]
    properties:
      file: {type: string}
      headings: {type: array, minItems: 1, items: {type: string}}
