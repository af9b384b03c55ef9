type: object
required: [requirements, criteria]
properties:
  requirements:
    type: array
    minItems: 3
    maxItems: 12
    description: They test what matters most in the spec, and add nothing to it.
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
      design: {<<: &words {type: string, minLength: 1, maxLength: 500}, description: "One whole, with a mood that suits the subject."}
      originality: {<<: *words, description: "Decisions made for this app, and not a template's."}
      craft: {<<: *words, description: "Spacing, contrast, focus, feedback, empty and error states, and a phone."}
      functionality: {<<: *words, description: A newcomer can do all that the spec promises.}
