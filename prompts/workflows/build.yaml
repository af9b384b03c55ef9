description: Builds a web app from a brief, in a bounded loop of a generator and an evaluator.
options:
  max_iterations: 15
  pass_threshold: 7.0
  skip_planner: false
  eval_mode: playwright # or screenshot, or code-only
  dir: "" # a repository to start from

repository:
  folder: app/
  clone: "{{ dir }}"
  ignore: [node_modules/, dist/, .next/, .venv/, __pycache__/, .shots/, .DS_Store, .idea/, "*.swp", "*~", "*.log"]

milestones:
  plan:
    - step: spec
      when: "{{ not skip_planner }}"
      agent: build/planner
      task: |-
        Write the spec. Its sections are Summary (five short lines at most, for the person who asked), Features, Look and feel, and Out of scope.
        Look in app/ first. If it holds an existing project, say what that is built with, and specify the change and what must keep working.
      reads: [brief.md]
      writes: gan-harness/spec.md
      checks:
        - sections: [Summary, Features]
      show: [Summary]

    - step: rubric
      when: "{{ not skip_planner }}"
      agent: build/planner
      task: >-
        Write the rubric by which an evaluator will test the app against this spec: twelve requirements at most, the
        most important first, each of a few clicks. Let each set up the values that it needs, so that one fault spoils
        no other. The evaluator starts with empty storage, and can click, type, drag, reload, take screenshots and
        change to a phone 390 px wide. They cannot hear, watch motion, measure, read or set the clock, choose a file or
        open a download.
        You need look at no other file.
      reads: [brief.md, gan-harness/spec.md]
      writes: gan-harness/eval-rubric.md
      schema: schemas/eval-rubric.yaml
      checks:
        - unique: requirements.id

  build:
    - step: app
      agent: build/generator
      task: Build this in app/.
      reads: [gan-harness/spec.md]
      writes: app/
      notes: gan-harness/generator-state.md
      network: public # to install packages
      attempts: 2

    - gate: app-quality
      judges: app/
      reads: [gan-harness/spec.md, gan-harness/eval-rubric*.md] # with the *, it may be missing
      criteria: gan-harness/eval-rubric*.md#criteria
      threshold: "{{ pass_threshold }}"
      rounds: "{{ max_iterations }}"
      iterate: true
      plateau: 2
      human: never
      network: public # for the build alone
      app:
        view: "{{ eval_mode }}"
        build: |
          [ -f package.json ] || exit 0
          npm install --no-audit --no-fund --loglevel=error && npm run build --if-present
        start: |
          if [ -f package.json ]; then
            case $(npm pkg get scripts.dev) in
              \"*PORT*) exec npm run dev ;;
              \"*) exec npm run dev -- --port "$PORT" ;;
            esac
            case $(npm pkg get scripts.start) in \"*) exec npm start ;; esac
          fi
          [ -f index.html ] && exec python3 -m http.server "$PORT" --bind 127.0.0.1
          echo "app/ has no index.html, and no package.json with a dev or start script."
      reports:
        feedback: gan-harness/feedback/feedback-NNN.md
        screenshots: gan-harness/screenshots/
        log: gan-harness/log.md
        summary: gan-harness/build-report.md
