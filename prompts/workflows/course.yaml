description: "A course by backward design: results, then evidence, then lessons."

# After a change, ask what it affects, and carry the rest forward.
triage: runtime/triage
# Read a long source once, and give each step and gate the passages that it needs.
passages: {files: sources/}

# How many units and lessons to expect before they are planned. Only the estimate uses this. A 0 is "not said".
expect:
  let:
    class: '(?:[a-z-]+ )?(?:lessons?|sessions?|classes|periods)\b'
    # As in "six 45-minute lessons", but not "45-minute lessons", "Grade 7 lessons" or "two lessons a week".
    some: >-
      (?<!(?:grade|year)s? )#(?:-(?=lesson)| (?!min|hour)(?:\S+[ -](?:min|hour)\w* )?){{ class }}(?! (?:a|per|each) [wd])
    units: >-
      {{ values('outline.yaml#units') | length or value('brief.md#units') | int
      or stated('(?<!(?:grade|year)s? )(?:# (?:[a-z-]+ )?units|#-unit|(?=one)# unit)(?![a-z])') }}
    minutes: "{{ (value('outline.yaml#minutes') or value('brief.md#minutes')) | int }}"
    length: "{{ stated('#[ -]min[a-z]* ' ~ class ~ '|' ~ class ~ ' (?:of|are|last) #[ -]min') }}"
    each: "{{ stated('(?:each|units) (?:of|has|with) ' ~ some ~ '|' ~ some ~ ' (?:each|per unit|in each)') }}"
    lessons: "{{ (minutes / length) | round if minutes and length else each * units if each else stated(some) }}"
  lists:
    outline.yaml#units:
      low: "{{ units or (lessons or minutes / 90) / 10 or 1 }}"
      high: "{{ units or (lessons or minutes / 40) / 3 or 6 }}"
    units/*/plan.md#modules:
      low: "{{ [units, lessons or minutes / 90 or 2 * (units or 1)] | max }}"
      high: "{{ [units, lessons or minutes / 40 or 6 * (units or 5)] | max }}"

shared:
  - &no-placeholders
    forbid:
      - '\b(TBD|FIXME)\b|\bTODO\b(?= *([:\])]|$))' # in Spanish and Portuguese, TODO is a word
      - '(?i)lorem ipsum'
      - '(?i)[\[<](insert|placeholder|your \w+ here|add \w+ here|to be \w+|date)\b[^\]>\n]*[\]>](?!\()'
      - '(?i)\[(your|teacher|school|student|course|instructor)\S{0,2} name\]'
  - &no-invented-codes
    quote: &codes
      # Only well-known families, since in prose III.1.56 is a line of Hamlet, and each false alarm is paid for.
      pattern: |-
        (?x)(?<![A-Za-z\d])(?:
          (?:[K1-8]|HS[NAFGS])\.[A-Z]{1,3}\.(?:[A-D]\.)?\d{1,2}[a-z]?     # Common Core mathematics: 7.SP.A.1
          | (?:RL|RI|RF|RH|RST|WHST|SL|W|L)\.(?:K|\d{1,2}(?:-\d{1,2})?)\.\d{1,2}[a-z]?  # and English: RL.9-10.4
          | (?:K|[1-5]|MS|HS|K-2|3-5)-(?:PS|LS|ESS|ETS)\d-\d{1,2}         # NGSS: MS-LS2-3
          | AC9[A-Z]{1,4}\d[A-Z\d]{3,6} | AC[A-Z]{3}\d{3}                 # the Australian Curriculum
        )(?![A-Za-z\d])
      in: [brief.md, sources/]
      hint: Cite a standard's code only if it is there. Otherwise say it in words.

milestones:
  m1: # What should learners understand?
    - step: outline
      agent: planner
      task: Outline the course that the brief asks for. The units' minutes add up to the course's.
      reads: [brief.md, sources/]
      writes: outline.yaml
      schema: schemas/outline.yaml
      checks:
        - *no-placeholders
        - quote:
            each: standards
            field: code
            unless: unverified
            in: [brief.md, sources/]
            hint: Copy the code exactly as it stands there, or mark it unverified.
        - quote: &listed {<<: *codes, in: [brief.md, sources/, "#standards.code"], hint: List it under standards as unverified.}
        # In a standard that is given as plain text, whatever looks like a code is one.
        - quote: {<<: *listed, field: standards, pattern: '\b(?=[\w.-]*[A-Z])(?:[A-Z\d]+[.-]){2,6}\d{1,2}[a-z]?\b'}
        - unique: big_ideas.id
        - resolve: {field: units.big_ideas, among: "#big_ideas.id"}
        - cover: {field: units.big_ideas, all: "#big_ideas.id", hint: Every Big Idea must be carried by a unit.}
        - sum: {field: units.minutes, equals: "#minutes"}

    - gate: outline-to-structure
      judges: [outline.yaml]
      reads: [brief.md, sources/]

  m2: # What will they be able to do, and in what order?
    - step: plan
      each: outline.yaml#units
      agent: planner
      task: >-
        Plan unit {{ item.id }}. Its modules' minutes add up to {{ item.minutes }}, and include the time for its
        performance task and its multiple-choice quiz. Each objective is practised, with feedback, before it is
        assessed, and on an earlier day if the unit has one. In a short unit, have few objectives, keep both
        assessments brief, and assess most objectives one way only. A multiple-choice quiz cannot show that a learner
        can explain, write or make something.
      reads: [brief.md, sources/, outline.yaml]
      writes: "units/{{ item.id }}/plan.md"
      schema: schemas/plan.yaml
      checks:
        - *no-placeholders
        - quote: {<<: *codes, in: [brief.md, sources/, outline.yaml]}
        - quote: {field: objectives.standards, optional: true, in: [outline.yaml], hint: Cite only the outline's standards.}
        - unique: objectives.id
        - resolve: {field: modules.objectives, among: "#objectives.id"}
        - cover: {field: modules.objectives, all: "#objectives.id", hint: Every objective must be taught in a module.}
        - cover:
            field: objectives.big_idea
            all: "{{ item.big_ideas }}"
            hint: Each of the unit's Big Ideas needs an objective.
        - sum: {field: modules.minutes, equals: "{{ item.minutes }}"}

    - step: glossary
      agent: planner
      task: >-
        Write the course's glossary: the terms that learners must learn in order to meet these objectives, which is
        seldom more than three for a lesson. Each definition is true wherever the plans use the term.
      reads: [brief.md, sources/, outline.yaml#learners, "units/*/plan.md"]
      writes: glossary.yaml
      schema: schemas/glossary.yaml
      checks:
        - *no-placeholders
        - unique: terms.term

    - gate: planning-to-generation
      judges: ["units/*/plan.md", glossary.yaml]
      reads: [brief.md, sources/, outline.yaml]

  m3: # What would prove it?
    - step: task
      each: outline.yaml#units
      agent: generator
      task: >-
        Write the performance task of unit {{ item.id }}, with its rubric, for the minutes that the plan gives it.
        In the setting that the plan names, someone needs a decision or a piece of work from the learner, who cannot
        supply it without the Big Ideas: reciting a definition or a taught procedure must not reach proficient. Offer
        sentence starters that leave the thinking to the learner. The rubric covers each objective whose evidence is
        task or both. Its levels differ in what the work contains, and each can be reached by doing what the sheet asks.
      reads: [brief.md, sources/, "outline.yaml#big_ideas", glossary.yaml, "units/{{ item.id }}/plan.md"]
      writes: "units/{{ item.id }}/task.md"
      schema: schemas/task.yaml
      checks:
        - *no-placeholders
        - *no-invented-codes
        - unique: rubric.criterion
        - sum: {field: rubric.weight, equals: 100}
        - cover:
            field: rubric.objectives
            all: >-
              {{ values('units/' ~ item.id ~ '/plan.md#objectives')
              | rejectattr('evidence', 'eq', 'quiz') | map(attribute='id') }}
            hint: The plan says that the task assesses this objective.

    - step: quiz
      each: outline.yaml#units
      agent: generator
      task: >-
        Write the quiz of unit {{ item.id }}, with its key, for the minutes that the plan gives it. Cover each
        objective whose evidence is quiz or both. Each question has one right option, whose length and place do not
        give it away; the wrong ones come from real misconceptions. Each question stands alone, in any order, and gives
        away no other. Do not reuse or give away the task's case.
      reads:
        - brief.md
        - sources/
        - outline.yaml#big_ideas
        - glossary.yaml
        - "units/{{ item.id }}/plan.md"
        - "units/{{ item.id }}/task.md#body"
      writes: "units/{{ item.id }}/quiz.yaml"
      schema: schemas/quiz.yaml
      checks:
        - *no-placeholders
        - *no-invented-codes
        - unique: questions.id
        - unique: {each: questions, field: options}
        - resolve: {each: questions, field: answer, among: "#options"}
        - cover:
            field: questions.objective
            all: >-
              {{ values('units/' ~ item.id ~ '/plan.md#objectives')
              | rejectattr('evidence', 'eq', 'task') | map(attribute='id') }}
            hint: The plan says that the quiz assesses this objective.

    - gate: unit-closure-m3
      each: outline.yaml#units
      judges: ["units/{{ item.id }}/task.md", "units/{{ item.id }}/quiz.yaml"]
      reads: [brief.md, sources/, "outline.yaml#big_ideas", glossary.yaml, "units/{{ item.id }}/plan.md"]

    - gate: all-units-closure-m3
      when: &several-units "{{ values('outline.yaml#units') | length > 1 }}"
      judges: ["units/*/task.md", "units/*/quiz.yaml"]
      reads: [outline.yaml, glossary.yaml, "units/*/plan.md#objectives"]

  m4: # How will they get there?
    - step: lesson
      each: units/*/plan.md#modules
      agent: generator
      task: >-
        Write the lesson plan of module {{ item.id }}. Its activities add up to {{ item.minutes }} minutes. It
        prepares for the unit's task and quiz without using their cases; where the plan puts one of them in this
        module, it is an activity with a few minutes around it to hand out and collect, and you need not copy it out.
        Take up where the last lesson left off, and put to the learners the essential question that this lesson serves.
        A unit's last lesson promises nothing for next time.{% if item.handoff is defined %} The unit's lessons are
        written side by side. So of the earlier ones, rely on and recall only what their `handoff` in the plan says,
        and make sure that this one delivers all of its own.{% endif +%}


        Use exactly these ## headings: {% for one in ['Preparation', 'Steps', 'Check for understanding', 'Support and extension', 'Answers'] %}"{{ value('glossary.yaml#labels.' ~ one, one) }}"{{ '.' if loop.last else ',' }} {% endfor %}
        The second has a ### heading for each activity, with its minutes, and under it in short points what the teacher
        says and asks, and what learners do. Say what to cut if time runs short. Before the lesson ends, each learner
        answers something alone, the teacher sees it uncorrected, and you say what to do about each kind of mistake.


        The student handout will be made from your plan alone. So give each of its exercises in full among the steps,
        numbered, with its answer under the last heading, and plan no more of them than fit its sides.
      reads:
        - brief.md
        - sources/
        - outline.yaml
        - glossary.yaml
        - "{{ parent.folder }}/plan.md"
        - "{{ parent.folder }}/task.md"
        - "{{ parent.folder }}/quiz.yaml"
        # Only if the plan does not say what the last lesson hands on must this one wait for it.
        - >-
          {% if previous and previous.handoff is not defined %}
          {{ parent.folder }}/{{ previous.id }}/lesson.md#handoff {% endif %}
        # A unit's first lesson gets the plan of the unit before, and need not wait for its lessons.
        - >-
          {% for unit in values('outline.yaml#units.id') %}
          {% if not (previous or loop.first) and parent.folder == 'units/' ~ unit %}
          units/{{ loop.previtem }}/plan.md#modules {% endif %}{% endfor %}
      writes: "{{ parent.folder }}/{{ item.id }}/lesson.md"
      schema: schemas/lesson.yaml
      checks:
        - *no-placeholders
        - *no-invented-codes
        - sections:
            - "{{ value('glossary.yaml#labels.Preparation', 'Preparation') }}"
            - "{{ value('glossary.yaml#labels.Steps', 'Steps') }}"
            - "{{ value('glossary.yaml#labels.Check for understanding', 'Check for understanding') }}"
            - "{{ value('glossary.yaml#labels.Support and extension', 'Support and extension') }}"
            - "{{ value('glossary.yaml#labels.Answers', 'Answers') }}"
        - links: true
        - sum: {field: activities.minutes, equals: "{{ item.minutes }}"}
        - cover:
            field: activities.objectives
            all: "{{ item.objectives }}"
            hint: The plan says that this module teaches this objective.

    - step: materials
      each: units/*/plan.md#modules
      agent: generator
      task: >-
        Write the student handout of module {{ item.id }}: all that the lesson plan has learners read or fill in, in
        its order and with its numbering, with room to work and no answers. Open with its title as a # heading, and a
        line for the learner's name. The unit's task and quiz are handed out separately.
      reads: [brief.md, sources/, glossary.yaml, "{{ parent.folder }}/{{ item.id }}/lesson.md"]
      writes: "{{ parent.folder }}/{{ item.id }}/materials.md"
      schema: schemas/document.yaml
      checks:
        - *no-placeholders
        - *no-invented-codes
        - links: true

    - gate: between-modules
      each: units/*/plan.md#modules
      task: >-
        This is module {{ item.id }}.{% if previous and previous.handoff is defined %} It does not open its unit,
        although no earlier lesson is shown: judge how it follows on by the `handoff` of the earlier modules in the
        plan.{% endif %}{% if item.handoff is defined %} Later lessons rely on its own `handoff`, so it is a major
        finding if it does not deliver that.{% endif %}
      judges: ["{{ parent.folder }}/{{ item.id }}/lesson.md", "{{ parent.folder }}/{{ item.id }}/materials.md"]
      reads:
        - brief.md
        - sources/
        - outline.yaml
        - glossary.yaml
        - "{{ parent.folder }}/plan.md"
        - >-
          {% if previous and previous.handoff is not defined %}
          {{ parent.folder }}/{{ previous.id }}/lesson.md {% endif %}

    - gate: unit-closure-m4
      each: outline.yaml#units
      judges: ["units/{{ item.id }}/*/lesson.md", "units/{{ item.id }}/*/materials.md"]
      reads:
        - brief.md
        - sources/
        - outline.yaml#big_ideas
        - "units/{{ item.id }}/plan.md"
        - "units/{{ item.id }}/task.md"
        - "units/{{ item.id }}/quiz.yaml"

    - gate: all-units-closure-m4
      when: *several-units
      judges: ["units/*/*/lesson.md", "units/*/*/materials.md"]
      reads: [outline.yaml, glossary.yaml]

  m5: # What do we tell the learners?
    - step: syllabus
      agent: generator
      task: >-
        Write the syllabus, for learners and, if they are children, their families. Use exactly these ## headings:
        {% for one in ['Overview', 'What you will learn', 'Schedule', 'Assessment', 'What you need'] %}"{{ value('glossary.yaml#labels.' ~ one, one) }}"{{ '.' if loop.last else ',' }} {% endfor %}
        Say what good work looks like, give away no answers, and invent no dates, grade weights or school policies.
      reads:
        - brief.md
        - outline.yaml
        - "units/*/plan.md"
        - "units/*/task.md"
        - "units/*/*/lesson.md#equipment"
      writes: syllabus.md
      schema: schemas/document.yaml
      checks:
        - *no-placeholders
        - *no-invented-codes
        - sections:
            - "{{ value('glossary.yaml#labels.Overview', 'Overview') }}"
            - "{{ value('glossary.yaml#labels.What you will learn', 'What you will learn') }}"
            - "{{ value('glossary.yaml#labels.Schedule', 'Schedule') }}"
            - "{{ value('glossary.yaml#labels.Assessment', 'Assessment') }}"
            - "{{ value('glossary.yaml#labels.What you need', 'What you need') }}"
        - links: true

    - gate: final-sign-off
      # Every file, so that a signature holds for the course as it was signed.
      judges: [syllabus.md, outline.yaml, glossary.yaml, "units/**"]
      reads: [brief.md, sources/]
      human: always
