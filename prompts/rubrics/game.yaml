description: A game that is played in a browser.
app: true
requirements:
  core-mechanics:
    description: The rules that the brief names can be played, from the start through to winning or losing and starting again.
    weight: 0.35
    anchors:
      0: It does not answer the player.
      3: Something moves, but a main rule is missing or broken, or play cannot end.
      5: The main loop works, and several of the brief's rules do not.
      8: Every rule works, with small flaws in control or at the edges.
      10: You saw every rule work, reached an ending and began again, and could not break it.
  content-depth:
    description: There is reason to go on, in levels, kinds of thing, rising difficulty or choices that matter.
    weight: 0.25
    anchors:
      0: There is nothing to play.
      3: The first ten seconds show all there is.
      5: It grows harder or varies, but is played the same way throughout.
      8: It has all the content that the brief names, and later play asks for something new.
      10: And its parts combine, so that later play needs plans that no one part teaches.
  functional-visuals:
    description: A player can see at a glance what is what, what just happened, and how things stand.
    weight: 0.2
    anchors:
      0: The state of play cannot be seen.
      3: Pieces are hard to tell apart, overlap or leave the screen, or the controls are never told.
      5: It can be read with effort, and some actions get no visible answer.
      8: Pieces, score and controls are clear, and each action shows its result.
      10: And a newcomer would never wonder what to do, or why they lost or are stuck.
  presentation-and-art:
    description: Art, colour, type and screens make one whole that suits the subject.
    weight: 0.2
    anchors:
      0: Browser defaults.
      3: Plain shapes or emoji on a flat ground.
      5: Tidy, with no character.
      8: One look of its own, kept from the opening screen to the last.
      10: And every drawing, letter and screen was made for this game, with nothing left as a default.
