type: object
additionalProperties: false
required: [objectives, misconceptions, modules, body]
properties:
  objectives:
    type: array
    minItems: 1
    maxItems: 8
    items:
      type: object
      additionalProperties: false
      required: [id, statement, big_idea, evidence]
      properties:
        id: {type: string, enum: "{{ ids(item.id ~ '-o', 8) }}"}
        statement: {type: string, minLength: 4, maxLength: 400}
        big_idea: {type: string, enum: "{{ item.big_ideas }}"}
        evidence: {type: string, enum: [task, quiz, both], description: Which assessment must show it.}
        standards:
          type: array
          maxItems: 10
          description: The codes of the outline's standards that it serves.
          items: {type: string, minLength: 1, maxLength: 80}
        questions:
          type: array
          maxItems: 3
          description: If the quiz assesses it, the kinds of question that its verb needs. The quiz will have each.
          items:
            type: string
            enum: [multiple-choice, multiple-answer, true-false, numeric, short-answer, matching, ordering, open]
  misconceptions:
    type: array
    minItems: 1
    maxItems: 8
    items:
      type: object
      additionalProperties: false
      required: [belief, remedy]
      properties:
        belief: {type: string, minLength: 4, maxLength: 400}
        remedy: {type: string, minLength: 4, maxLength: 700, description: "What is true, and the experience that shows it."}
  modules:
    type: array
    minItems: 1
    maxItems: 20
    description: One for each class session, in order.
    items:
      type: object
      additionalProperties: false
      required: [id, title, summary, objectives, minutes]
      properties:
        id: {type: string, enum: "{{ ids(item.id ~ '-m', 20) }}"}
        title: {type: string, minLength: 1, maxLength: 120}
        summary: {type: string, minLength: 4, maxLength: 900}
        objectives: {type: array, minItems: 1, maxItems: 8, items: {type: string, enum: "{{ ids(item.id ~ '-o', 8) }}"}}
        minutes: {type: integer, minimum: 5, maximum: "{{ [item.minutes, 5] | max }}"}
        handoff:
          type: string
          minLength: 4
          maxLength: 700
          description: >-
            What this lesson hands on to the next, in two or three sentences. The lessons are written side by side, and
            know nothing else of each other. So fix here the terms that it teaches, the case that it uses, with any
            figure that a later lesson recalls, anything that is kept for later, and its closing question.
          x-added: true
        practical: {type: boolean, description: True if learners handle anything that calls for a safety note.}
        own_lesson:
          type: string
          pattern: "^sources/.+$"
          description: Only if the teacher has handed in a lesson of their own for this session, the path of its text.
  body:
    type: string
    minLength: 20
    maxLength: 4000
    description: >-
      Markdown, for the teacher: how the unit builds; what the performance task must show, and its setting from the
      outline (the details are left to its writer); and in which lessons the task and the quiz are done, with their minutes.
