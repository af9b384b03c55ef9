type: object
required: [pages]
properties:
  pages:
    type: array
    items:
      type: object
      required: [id, title]
      properties:
        id: {type: string}
        title: {type: string, maxLength: 200}
