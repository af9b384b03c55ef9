type: object
additionalProperties: false
required: "{{ ['title', 'activities', 'body', 'equipment', 'handoff'] + (['safety'] if item.get('practical') else []) }}"
properties:
  title: {type: string, minLength: 1, maxLength: 120}
  activities:
    type: array
    minItems: 2
    maxItems: 12
    description: The timetable of the session.
    items:
      type: object
      additionalProperties: false
      required: [name, minutes, objectives]
      properties:
        name: {type: string, minLength: 1, maxLength: 160}
        minutes: {type: integer, minimum: 1, maximum: "{{ item.minutes }}"}
        objectives: {type: array, maxItems: 8, items: {type: string, enum: "{{ values(parent.path ~ '#objectives.id') }}"}}
  body: {type: string, minLength: 40, maxLength: 30000, description: "The lesson plan, in markdown."}
  equipment: {type: array, maxItems: 30, items: {type: string, minLength: 1, maxLength: 160}}
  handoff:
    type: string
    minLength: 4
    maxLength: 1200
    description: >-
      For the writer of the next lesson, if there is one: the terms and cases that learners have now met, the closing question, and
      anything promised for next time. In a revision, keep it word for word unless it has become untrue.
  safety:
    type: string
    minLength: 4
    maxLength: 600
    description: >-
      Only for a practical. Each real hazard and what to do about it, as a few short bullets in words for learners. It
      is printed at the top of the plan and of the handout.
