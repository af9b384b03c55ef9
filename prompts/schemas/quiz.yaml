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
      required: [id, objective, question, explanation]
      description: Give the fields whose x-when names its kind, and no others.
      properties: # The optional fields come last, since a model may skip one that stands before a required one.
        id: {type: string, enum: "{{ ids('q', 20) }}"}
        objective: {type: string, enum: "{{ values('units/' ~ item.id ~ '/plan.md#objectives.id') }}"}
        question: {type: string, minLength: 4, maxLength: 4000}
        explanation:
          type: string
          minLength: 4
          maxLength: 4000
          description: >-
            The working, and the mistake behind each wrong option. Name an option by its words: their order may be
            shuffled, and a learner may read this after answering.
        kind:
          type: string
          enum: [multiple-choice, multiple-answer, true-false, numeric, short-answer, matching, ordering, open]
          default: multiple-choice
        options:
          type: array
          minItems: 3
          maxItems: 6
          items: {type: string, minLength: 1, maxLength: 300}
          x-when: {kind: [multiple-choice, multiple-answer]}
        answer:
          type: string
          description: The right option's text, copied exactly.
          x-among: options
          x-when: {kind: [multiple-choice]}
        answers: {type: array, items: {type: string}, x-among: options, x-when: {kind: [multiple-answer]}}
        is_true: {type: boolean, x-when: {kind: [true-false]}}
        value: {type: [number, string], x-when: {kind: [numeric]}}
        tolerance: {type: [number, string], description: "Such as 0.05 or 2%.", x-when: {kind: [numeric]}}
        unit:
          type: string
          maxLength: 30
          description: As typed, such as m/s². Ask for it in the question. None for money.
          x-when: {kind: [numeric]}
        unit_spellings: {type: array, items: {type: string, maxLength: 30}, x-when: {kind: [numeric]}}
        working: {type: string, description: "Such as 18 m / 6 s.", x-when: {kind: [numeric]}}
        accepted:
          type: array
          minItems: 1
          items: {type: string, maxLength: 80}
          description: Every right wording of a word or two, as typed.
          x-when: {kind: [short-answer]}
        pairs:
          type: array
          minItems: 3
          maxItems: 8
          items:
            type: object
            additionalProperties: false
            required: [left, right]
            properties: {left: {type: string}, right: {type: string}}
          x-when: {kind: [matching]}
        sequence:
          type: array
          minItems: 3
          maxItems: 8
          items: {type: string}
          description: In the right order.
          x-when: {kind: [ordering]}
        mark_scheme:
          type: array
          minItems: 1
          items:
            type: object
            additionalProperties: false
            required: [point, marks]
            properties: {point: {type: string}, marks: {type: integer}}
          x-when: {kind: [open]}
        marks: {type: integer, description: "If left out, 1 or the mark scheme's total."}
