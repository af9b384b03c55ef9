type: object
additionalProperties: false
required: [languages]
properties:
  languages:
    type: array
    minItems: 1
    maxItems: 12
    items:
      type: object
      additionalProperties: false
      required: [id, name, words]
      properties:
        id: {type: string, pattern: "^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$", description: "Its tag, such as pl or ar."}
        name: {type: string, minLength: 1, maxLength: 60, description: What its speakers call it.}
        words:
          type: array
          minItems: 1
          maxItems: 240
          items:
            type: object
            additionalProperties: false
            required: [word, translation]
            properties:
              word: {type: string, minLength: 1, maxLength: 80, description: In the language of the course.}
              translation: {type: string, minLength: 1, maxLength: 160}
