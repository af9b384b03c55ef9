type: object
additionalProperties: false
required: [title, minutes, questions]
properties:
  title: {type: string, minLength: 1, maxLength: 120}
  minutes:
    type: integer
    minimum: 1
    maximum: "{{ [item.minutes - value('units/' ~ item.id ~ '/task.md#minutes', 0), 1] | max }}"
  questions:
    type: array
    minItems: 2
    maxItems: 20
    items:
      type: object
      additionalProperties: false
      required: [id, objective, question, options, explanation, answer]
      properties:
        id: {type: string, enum: "{{ ids('q', 20) }}"}
        objective: {type: string, enum: "{{ values('units/' ~ item.id ~ '/plan.md#objectives.id') }}"}
        question: {type: string, minLength: 4, maxLength: 900}
        options: {type: array, minItems: 3, maxItems: 5, items: {type: string, minLength: 1, maxLength: 300}}
        explanation:
          type: string
          minLength: 4
          maxLength: 900
          description: >-
            The working, and the mistake behind each wrong option. Name an option by its words: their order may be
            shuffled, and a learner may read this after answering.
        answer: {type: string, minLength: 1, maxLength: 300, description: "The right option's text, copied exactly."}
