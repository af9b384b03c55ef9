milestones:
  m1:
    - step: list
      agent: lister
      reads: [brief.md]
      writes: pages.yaml
      schema: schemas/pages.yaml
  m2:
    - step: page
      each: pages.yaml#pages
      agent: scribe
      task: "ITEM={{ item.id }} on {{ item.title }}"
      reads: [brief.md]
      writes: "pages/{{ item.id }}.md"
      checks:
        - sections: [Steps]
    - gate: page-review
      each: pages.yaml#pages
      task: "ITEM={{ item.id }}"
      judges: ["pages/{{ item.id }}.md"]
      rounds: 2
    - gate: whole-review
      judges: ["pages/*.md"]
      reads: [pages.yaml]
