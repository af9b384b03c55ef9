type: object
additionalProperties: false
required: [title, minutes, body, strong_answer, rubric]
properties:
  title: {type: string, minLength: 1, maxLength: 120}
  minutes: {type: integer, minimum: 5, maximum: "{{ [item.minutes, 5] | max }}"}
  body:
    type: string
    minLength: 40
    maxLength: 10000
    description: >-
      Markdown, as learners get it: a line for their name, the situation, all the data they need, what to hand in, and
      a short list of what good work includes. They never see the rubric.
  strong_answer: {type: string, minLength: 20, maxLength: 4000, description: "For the teacher: a worked, strong answer."}
  rubric:
    type: array
    minItems: 2
    maxItems: 6
    items:
      type: object
      additionalProperties: false
      required: [criterion, objectives, weight, levels]
      properties:
        criterion: {type: string, minLength: 1, maxLength: 160}
        objectives:
          type: array
          minItems: 1
          maxItems: 8
          items: {type: string, enum: "{{ values('units/' ~ item.id ~ '/plan.md#objectives.id') }}"}
        weight: {type: integer, minimum: 1, maximum: 99, description: The weights add up to 100.}
        levels:
          type: object
          additionalProperties: false
          description: >-
            What can be seen in work at each level. In every unit, developing is partly right or right with no reason,
            proficient is right with a reason from the Big Idea, and advanced carries that reasoning further.
          required: [beginning, developing, proficient, advanced]
          properties:
            beginning: &level {type: string, minLength: 4, maxLength: 500}
            developing: *level
            proficient: *level
            advanced: *level
