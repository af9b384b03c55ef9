# A brief may fix `minutes` and `units` in its frontmatter.
type: object
additionalProperties: false
required: [title, learners, minutes, standards, big_ideas, essential_questions, units]
properties:
  title: {type: string, minLength: 3, maxLength: 120}
  learners: {type: string, minLength: 10, maxLength: 900, description: "Who they are, and what they can already do."}
  minutes:
    type: integer
    description: All the teaching time that the brief gives, assessments included.
    minimum: "{{ value('brief.md#minutes', 10) }}"
    maximum: "{{ value('brief.md#minutes', 60000) }}"
  standards:
    type: array
    maxItems: 40
    description: Those that the brief names, with their codes. If it names none, the expectations in words.
    items: {type: string, minLength: 3, maxLength: 500}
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
        statement: {type: string, minLength: 10, maxLength: 400}
  essential_questions:
    type: array
    minItems: 1
    maxItems: 10
    items: {type: string, minLength: 10, maxLength: 300}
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
        title: {type: string, minLength: 3, maxLength: 120}
        summary: {type: string, minLength: 10, maxLength: 900, description: "What learners work out, and how."}
        big_ideas: {type: array, minItems: 1, maxItems: 8, items: {type: string, enum: "{{ ids('b', 8) }}"}}
        minutes: {type: integer, minimum: 10, maximum: "{{ value('brief.md#minutes', 60000) }}"}
