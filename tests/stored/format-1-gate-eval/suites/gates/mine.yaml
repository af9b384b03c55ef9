workflow: guide
files: {pages.yaml: "pages: [{id: p1, title: Knots}]", pages/p1.md: Tie it well.}
cases:
  plain: {gate: page-review/p1, label: faulty, file: pages/p1.md, replace: {well: PLAIN}}
  subtle: {gate: page-review/p1, label: faulty, file: pages/p1.md, replace: {well: SUBTLE}}
  sound: {gate: page-review/p1, label: good}
  odd: {gate: page-review/p1, label: good, files: {pages/p1.md: ODD}}
  other: {gate: whole-review, label: good}
