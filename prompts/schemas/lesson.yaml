type: object
additionalProperties: false
required: [title, activities, body]
properties:
  title: {type: string, minLength: 3, maxLength: 120}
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
        name: {type: string, minLength: 3, maxLength: 160}
        minutes: {type: integer, minimum: 1, maximum: "{{ item.minutes }}"}
        objectives: {type: array, maxItems: 8, items: {type: string, enum: "{{ values(parent.path ~ '#objectives.id') }}"}}
  body: {type: string, minLength: 40, maxLength: 20000, description: "The lesson plan, in markdown."}
