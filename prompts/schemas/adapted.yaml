# A handout, adapted for some learners.
type: object
additionalProperties: false
required: [body, for_teacher]
properties:
  body: {type: string, minLength: 40, maxLength: 30000, description: "The whole sheet, in markdown."}
  for_teacher:
    type: string
    minLength: 4
    maxLength: 4000
    description: >-
      Markdown, which learners never see: in a sentence or two, what differs from the original. Then the answer to
      each step or exercise that is new or changed, by its number.
