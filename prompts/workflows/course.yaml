description: "A course by backward design: results, then evidence, then lessons."
version: 3

# The outline turns these on if the brief asks for them. An option turns one on in any case.
options:
  slides: false
  easier_sheets: false
  support_sheets: false
  challenge_sheets: false
  home_languages: ""
  judge_model: "" # The model of every gate, if that is not the writers'.

# After a change, ask what it affects, and carry the rest forward.
triage: runtime/triage
# Read a long source once, and give each step and gate the passages that it needs.
passages: {files: sources/}
# Turn each scan and photograph into text, once.
transcribe: sources/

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
    is_early: "{{ not values('outline.yaml#units') }}"
    adapted: >-
      {{ (['easier'] if says('easier.to.read|easy.read|simplified (?:work)?sheets?') else [])
      + (['support'] if says('scaffolded|more support|differentiated') else [])
      + (['challenge'] if says('more demanding|(?:extension|challenge|stretch) (?:work)?sheets?|differentiated') else [])
      if is_early else values('outline.yaml#adapted_sheets') }}
  lists:
    outline.yaml#units:
      low: "{{ units or (lessons or minutes / 90) / 10 or 1 }}"
      high: "{{ units or (lessons or minutes / 40) / 3 or 6 }}"
    units/*/plan.md#modules:
      low: "{{ [units, lessons or minutes / 90 or 2 * (units or 1)] | max }}"
      high: "{{ [units, lessons or minutes / 40 or 6 * (units or 5)] | max }}"
  when:
    slides: "{{ slides or value('outline.yaml#slides') or (is_early and says('(?<!(?:no|without|microscope) )slides|power ?points?|pptx')) }}"
    easier: "{{ easier_sheets or 'easier' in adapted }}"
    support: "{{ support_sheets or 'support' in adapted }}"
    challenge: "{{ challenge_sheets or 'challenge' in adapted }}"
    adapted-sheets: "{{ easier_sheets or support_sheets or challenge_sheets or adapted }}"
    key-words: &likely-key-words >-
      {{ home_languages or values('outline.yaml#home_languages')
      or (is_early and says('(?:home|first) languages?|english (?:language )?learners?|EAL|ELLs?|ESL')) }}
    key-words-review: *likely-key-words

shared:
  - &careful {strict: true, passes_if_close: 2, model: "{{ judge_model }}"}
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
      task: |-
        Outline the course that the brief asks for. The units' minutes add up to the course's. Give `handout_sides`, the most sides for one handout: the brief's limit, or else 4. Give each of these too if the brief calls for it:
        - `cannot_make`: for the teacher, each thing that they ask for and that cannot be made, with what they get instead.
        - `slides`, and `large_print` if a learner needs large type or wide spacing.
        - `adapted_sheets`: further versions of each handout. Each costs as much as the handouts, so mixed attainment is not reason enough.
        - `home_languages`: those named for learners who are still learning the course's language.
        - `template`: the path of the school's template for lesson plans, and each heading or label in it that is to be filled in, copied exactly and in order. Leave out its title and its guidance.
      reads: [brief.md, sources/]
      writes: outline.yaml
      schema: schemas/outline.yaml
      show: [cannot_make]
      checks:
        - *no-placeholders
        - renders: true
        - quote: {field: template.headings, optional: true, in: [sources/], hint: Copy the template's heading exactly.}
        - exists: template.file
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
      <<: *careful
      judges: [outline.yaml]
      reads: [brief.md, sources/]

  m2: # What will they be able to do, and in what order?
    - step: plan
      each: outline.yaml#units
      agent: planner
      task: >-
        Plan unit {{ item.id }}. Its modules' minutes add up to {{ item.minutes }}, and include the time for its
        performance task and its quiz. Each objective is practised, with feedback, before it is
        assessed, and on an earlier day if the unit has one. In a short unit, have few objectives, keep both
        assessments brief, and assess most objectives one way only. Give each objective that the quiz assesses
        the kinds of question that its verb needs, and that the brief asks for: numeric to calculate, ordering to
        sequence, matching to classify, open to explain. Choosing an option cannot show that a learner can explain,
        and no quiz can show that they can draw or make something.
      reads: [brief.md, sources/, outline.yaml]
      writes: "units/{{ item.id }}/plan.md"
      schema: schemas/plan.yaml
      checks:
        - *no-placeholders
        - quote: {<<: *codes, in: [brief.md, sources/, outline.yaml]}
        - quote: {field: objectives.standards, optional: true, in: [outline.yaml], hint: Cite only the outline's standards.}
        - renders: true
        - exists: modules.own_lesson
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
        - renders: true
        - unique: terms.term

    - gate: planning-to-generation
      <<: *careful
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
        - renders: true
        - sums: {field: strong_answer}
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
        objective whose evidence is quiz or both, with the kinds of question that the plan gives it. The length and
        place of a right option do not give it away, and the wrong ones come from real misconceptions. The same words
        are printed and shown on a screen, so say "give", and not "type". The key to a number or a short answer accepts
        all that a learner could rightly type; a space before a unit does not matter, but its case does. Each
        question stands alone, in any order, with its own figure if it needs one, and gives away no other. Do not
        reuse or give away the task's case. Give each numeric question its `working`, which code evaluates: one
        expression with units, such as (3 m/s - 18 m/s) / 6 s. Take whatever its figure shows from that figure: y(4),
        x(10), slope(4, 9) and area(0, 4) read a graph, and bar("May"), sum(values) and mean(values) a chart.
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
        - renders: true
        - questions: questions
        - sums: {field: questions.explanation}
        - worked: questions
        - option_lengths: questions
        - distinct: questions
        - cover:
            field: questions.kind
            all: >-
              {{ values('units/' ~ item.id ~ '/plan.md#objectives.questions', []) | reject('eq', 'multiple-choice') | unique }}
            hint: The plan asks for a question of this kind.
        - cover:
            field: questions.objective
            all: >-
              {{ values('units/' ~ item.id ~ '/plan.md#objectives')
              | rejectattr('evidence', 'eq', 'task') | map(attribute='id') }}
            hint: The plan says that the quiz assesses this objective.

    - gate: unit-closure-m3
      <<: *careful
      each: outline.yaml#units
      judges: ["units/{{ item.id }}/task.md", "units/{{ item.id }}/quiz.yaml"]
      solve:
        - questions: "units/{{ item.id }}/quiz.yaml#questions"
        - {sheet: "units/{{ item.id }}/task.md", key: "units/{{ item.id }}/task.md#strong_answer"}
      pictures: true
      reads: [brief.md, sources/, "outline.yaml#big_ideas", glossary.yaml, "units/{{ item.id }}/plan.md"]

    - gate: all-units-closure-m3
      <<: *careful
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


        {% set school = values('outline.yaml#template.headings', []) %}Use exactly these ## headings{{ ', in this order' if school }}:
        {% for one in school %}"{{ one }}", {% endfor %}{% for one in ['Preparation'] + ([] if school else ['Steps', 'Check for understanding', 'Support and extension']) + ['Answers'] %}{% if one not in school %}"{{ value('glossary.yaml#labels.' ~ one, one) }}"{{ '.' if loop.last else ',' }} {% endif %}{% endfor %}
        {% if school %}The first {{ school | length }} are from the school's template. Fill each in as the template's
        own guidance says, and put ______ for what only the teacher can know. Give each activity under its heading,{% else %}The
        second has a ### heading for each activity,{% endif %} with its minutes, and under it in short points what the teacher
        says and asks, and what learners do. Say what to cut if time runs short. Before the lesson ends, each learner
        answers something alone, the teacher sees it uncorrected, and you say what to do about each kind of mistake.


        The student handout and any slides will be made from your plan alone. So give each of the handout's exercises in
        full among the steps, numbered through the lesson, with its answer under the last heading. Give each figure
        once, with an id, and with what learners are to draw on it as its `answer`. Plan no more than fits
        {{ value('outline.yaml#handout_sides', 'its') }} sides.{% if item.get('own_lesson') %}


        This lesson is the teacher's own, in {{ item.own_lesson }}. Keep its title as yours, and every sentence word
        for word. Put each under the heading where it belongs, and add only what the lesson lacks.{% endif %}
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
      adopt: true
      checks:
        - *no-placeholders
        - *no-invented-codes
        - sections: {in_order: "{{ values('outline.yaml#template.headings', []) }}"}
        - sections: >-
            {{ [value('glossary.yaml#labels.Answers', 'Answers')] + ([] if values('outline.yaml#template', []) else [
            value('glossary.yaml#labels.Preparation', 'Preparation'),
            value('glossary.yaml#labels.Steps', 'Steps'),
            value('glossary.yaml#labels.Check for understanding', 'Check for understanding'),
            value('glossary.yaml#labels.Support and extension', 'Support and extension')]) }}
        - keeps: {what: words, of: "{{ item.get('own_lesson', '') }}"}
        - renders: true
        - links: true
        - sums: {section: "{{ value('glossary.yaml#labels.Answers', 'Answers') }}"}
        - differs: {from: ["{{ parent.folder }}/quiz.yaml", "{{ parent.folder }}/task.md"]}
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
        line for the learner's name. Begin each exercise's line with its number, as in **3.**, and copy the blocks of
        the figures that it needs. The unit's task and quiz are handed out separately, and the lesson's safety note is
        printed above your text.{% if value('outline.yaml#handout_sides', 0) %} It must fit
        {{ value('outline.yaml#handout_sides') }} sides.{% endif %}
      reads: [brief.md, sources/, glossary.yaml, "{{ parent.folder }}/{{ item.id }}/lesson.md"]
      writes: "{{ parent.folder }}/{{ item.id }}/materials.md"
      schema: schemas/document.yaml
      checks:
        - *no-placeholders
        - *no-invented-codes
        - links: true
        - renders: true
        - keeps_numbers: {of: "{{ parent.folder }}/{{ item.id }}/lesson.md"}
        - &same-figures
          keeps: {what: figures, of: "{{ parent.folder }}/{{ item.id }}/lesson.md"}
        - sides:
            max: "{{ value('outline.yaml#handout_sides', 0) }}"
            language: "{{ value('outline.yaml#language', 'en') }}"
            box: "{{ value(parent.folder ~ '/' ~ item.id ~ '/lesson.md#safety', '') }}"

    - step: slides
      each: units/*/plan.md#modules
      when: "{{ slides or value('outline.yaml#slides', false) }}"
      agent: generator
      task: >-
        Write the slides of module {{ item.id }}, in the order of its lesson plan: a slide for each thing that the
        class must see, and seldom more than one for every three minutes. A slide has one idea, in few words, and
        speaks to learners. What the teacher says and does goes in its `notes`. Keep the numbers and the wording of the
        plan's exercises, and copy the blocks of its figures. Give a question's answer in `answer`. A copy of a figure
        keeps only the part of its `answer` that this slide asks for, and no id if that is not all. Where the teacher
        collects the work to mark it, give neither. Show any safety note before the practical begins. The unit's task and
        quiz get one slide of instructions, and none of their questions.
      reads: [brief.md, glossary.yaml, "{{ parent.folder }}/{{ item.id }}/lesson.md"]
      writes: "{{ parent.folder }}/{{ item.id }}/slides.yaml"
      schema: schemas/slides.yaml
      attempts: 4
      checks:
        - *no-placeholders
        - unique: slides.id
        - renders: true
        - *same-figures
        - sums: {field: slides.answer}
        - slides:
            theme: [sources/*.potx, sources/*.pptx]
            answers: "{{ value('glossary.yaml#labels.Answers', 'Answers') }}"

    - gate: between-modules
      <<: *careful
      each: units/*/plan.md#modules
      task: >-
        This is module {{ item.id }}.{% if previous and previous.handoff is defined %} It does not open its unit,
        although no earlier lesson is shown: judge how it follows on by the `handoff` of the earlier modules in the
        plan.{% endif %}{% if item.handoff is defined %} Later lessons rely on its own `handoff`, so it is a major
        finding if it does not deliver that.{% endif %}
      judges:
        - "{{ parent.folder }}/{{ item.id }}/lesson.md"
        - "{{ parent.folder }}/{{ item.id }}/materials.md"
        - "{{ parent.folder }}/{{ item.id }}/slides*.yaml" # a pattern, since there may be none
      solve:
        - sheet: "{{ parent.folder }}/{{ item.id }}/materials.md"
          key: "{{ parent.folder }}/{{ item.id }}/lesson.md"
          under: "{{ value('glossary.yaml#labels.Answers', 'Answers') }}"
      pictures: true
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
      <<: *careful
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
      <<: *careful
      when: *several-units
      judges: ["units/*/*/lesson.md", "units/*/*/materials.md"]
      reads: [outline.yaml, glossary.yaml]

    # These stand below the gates, so that each handout is adapted only once it has passed.
    - &adapted
      step: easier
      each: units/*/plan.md#modules
      when: "{{ easier_sheets or 'easier' in values('outline.yaml#adapted_sheets', []) }}"
      agent: adapter
      task: >-
        Adapt the handout of module {{ item.id }} so that it is easier to read: short sentences of one idea each,
        everyday words around the glossary's terms, and one instruction to a line. Quoted sources stay as they are,
        with their hard words explained beneath. The thinking and every answer stay the same.
      reads:
        - brief.md
        - glossary.yaml
        - "{{ parent.folder }}/{{ item.id }}/lesson.md"
        - "{{ parent.folder }}/{{ item.id }}/materials.md"
      writes: "{{ parent.folder }}/{{ item.id }}/adapted/easier.md"
      schema: schemas/adapted.yaml
      checks:
        - *no-placeholders
        - renders: true
        - sums: {field: for_teacher}
        - keeps: {what: numbering, of: "{{ parent.folder }}/{{ item.id }}/materials.md"}
        - keeps: {what: figures, of: "{{ parent.folder }}/{{ item.id }}/materials.md"}

    - <<: *adapted
      step: support
      when: "{{ support_sheets or 'support' in values('outline.yaml#adapted_sheets', []) }}"
      task: >-
        Adapt the handout of module {{ item.id }} to give more support: a worked example on another case, exercises
        broken into lettered steps, sentence starters and word banks. The help fades along the sheet, and never gives
        an answer. Every final answer stays the same.
      writes: "{{ parent.folder }}/{{ item.id }}/adapted/support.md"

    - <<: *adapted
      step: challenge
      when: "{{ challenge_sheets or 'challenge' in values('outline.yaml#adapted_sheets', []) }}"
      task: >-
        Adapt the handout of module {{ item.id }} to be more demanding in the same time: take away hints and starters,
        and ask for reasons. Add one or two exercises at the end that go deeper into the same objectives, and need
        nothing that is yet to be taught.
      writes: "{{ parent.folder }}/{{ item.id }}/adapted/challenge.md"

    - gate: adapted-sheets
      <<: *careful
      each: units/*/plan.md#modules
      when: "{{ easier_sheets or support_sheets or challenge_sheets or values('outline.yaml#adapted_sheets', []) | length > 0 }}"
      judges: ["{{ parent.folder }}/{{ item.id }}/adapted/*.md"]
      reads: [brief.md, "{{ parent.folder }}/{{ item.id }}/lesson.md", "{{ parent.folder }}/{{ item.id }}/materials.md"]
      pictures: true

    # One list serves the whole course. An export prints above each handout the words that it uses.
    - step: key-words
      when: &has-home-languages "{{ home_languages != '' or values('outline.yaml#home_languages', []) | length > 0 }}"
      agent: planner
      task: >-
        The key words are for learners whose home languages are:
        {{ (values('outline.yaml#home_languages', []) + [home_languages]) | select | join(', ') }}. For each language,
        they are every term of the glossary, spelt as it is there, and up to 20 other words that such a learner would
        stumble on in this course's instructions and exercises, each in its plainest form. Each has the translation
        that schools use for its sense in this course, with a few words more where that could mislead.
      reads: [outline.yaml#learners, glossary.yaml, "units/*/plan.md#objectives"]
      writes: key-words.yaml
      schema: schemas/key-words.yaml
      checks:
        - unique: languages.id
        - cover: {each: languages, field: words.word, all: "glossary.yaml#terms.term"}

    - gate: key-words-review
      <<: *careful
      when: *has-home-languages
      judges: [key-words.yaml]
      reads: [glossary.yaml]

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
        - renders: true

    - gate: final-sign-off
      <<: *careful
      # Every file, so that a signature holds for the course as it was signed.
      judges: [syllabus.md, outline.yaml, glossary.yaml, "key-words*.yaml", "units/**"]
      reads: [brief.md, sources/]
      human: always
