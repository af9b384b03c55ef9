type: object
additionalProperties: false
required: [terms]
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
        definition: {type: string, minLength: 10, maxLength: 400, description: In words that the learners know.}
        unit: {type: string, enum: "{{ values('outline.yaml#units.id') }}", description: Where it is first taught.}
