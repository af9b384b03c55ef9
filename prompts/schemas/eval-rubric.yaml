type: object
required: [requirements, criteria]
properties:
  requirements:
    type: array
    minItems: 3
    maxItems: 12
    description: Together they cover the spec, and add nothing to it. Order them so that each starts where the last ended.
    items:
      type: object
      additionalProperties: false
      required: [id, requirement, do, expect]
      properties:
        id: {type: string, pattern: "^R[0-9]+$"}
        requirement: {type: string, minLength: 1, maxLength: 200}
        do: {type: string, minLength: 1, maxLength: 500, description: "What the tester does, with the very values to enter."}
        expect: {type: string, minLength: 1, maxLength: 500, description: "What they then see, such that two testers would agree."}
  criteria:
    type: object
    description: What each criterion asks of this app, in a sentence or two.
    additionalProperties: false
    required: [design, originality, craft, functionality]
    properties:
      design: &meaning {type: string, minLength: 1, maxLength: 500}
      originality: *meaning
      craft: *meaning
      functionality: *meaning
