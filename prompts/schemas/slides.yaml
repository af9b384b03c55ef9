type: object
additionalProperties: false
required: [title, slides]
properties:
  title: {type: string, minLength: 1, maxLength: 120, description: "For the title slide, which is made for you."}
  slides:
    type: array
    minItems: 1
    maxItems: 40
    items:
      type: object
      additionalProperties: false
      required: [id, title, body, notes]
      properties:
        id: {type: string, enum: "{{ ids('s', 40) }}"}
        title: {type: string, minLength: 1, maxLength: 80}
        body:
          type: string
          minLength: 1
          maxLength: 6000
          description: >-
            What the class sees, in Markdown. Aim for 6 lines of 60 characters; the most that fits is 12 lines of 85.
            With a figure, it is 8 lines of 35 beside a graph, or 3 whole lines with a timeline. A table's row is a line,
            and a displayed fraction is two. Use one figure at most.
        notes: {type: string, maxLength: 2000, description: "What the teacher says, asks and looks for. Plain text."}
        answer:
          type: string
          maxLength: 6000
          description: >-
            Only if the body asks something. In Markdown, with the same numbering and the same room. It is shown on a
            slide of its own, made for you, with the body's figure and that figure's answer.
