# A file that is all prose.
type: object
additionalProperties: false
required: [body]
properties:
  body: {type: string, minLength: 40, maxLength: 30000, description: "The whole file, in markdown."}
