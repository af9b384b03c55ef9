# The briefs are model-authored. It is costly: see `agents eval games --dry-run`, and try one with --case.
description: On the same games, what do inherited skills and the full loop each add to a bare agent?

arms:
  bare: {agent: games/bare.md, skills: []}
  inheriting: {agent: games/learner.md, skills: [], inherit: true}
  full-loop: {workflow: build, skills: []}

task: Build this game in app/.
app: true
network: public # to install packages, as the full loop may
assertions:
  - rubric: game
limits: {minutes: 45, budget: 5}

cases: # all by turns, since a judge cannot play against the clock
  crates: >-
    A puzzle game in which a harbour worker pushes crates onto marked berths, with the arrow keys. Five levels that grow
    harder, a count of moves, undo and restart. From level three there are patches of ice on which crates slide.
  dungeon: >-
    A turn-based dungeon on a grid, three floors deep. Three kinds of monster that move differently, potions, a weapon to
    find, and fog over what is not yet seen. Dying or escaping with the crown shows a summary, and offers a new game.
  duel: >-
    A card duel between two cooks, against the computer. Draw five cards and spend three energy a turn. At least twelve
    different cards, the rival's next move shown in advance, and three rivals in a row, with a new card to pick after each.
  market: >-
    A trading game of twenty days, in which a caravan carries five goods between four desert towns. Prices shift with
    news and with your own trades. Camels add room, a lender charges interest, and you win by ending with 2,000 coins.
  bees: >-
    A game like minesweeper on a honeycomb of hexagons, in which wasps hide in the cells. The first click is always safe,
    and empty areas open by themselves. Flags, three sizes, one puff of smoke a game that shows a cell, and best results kept.
  lasers: >-
    A puzzle game in which you place and turn mirrors to lead a lighthouse's beam to every ship. Six levels, with a limited
    stock of pieces. Later ones add splitters, and coloured glass with ships that need one colour.
  garden: >-
    A game of placing tiles on a garden of five by five. Six kinds of plant score by their neighbours, each by a rule of its
    own that is shown. You choose from three tiles a turn and see the points before placing. Three seasons, each with a target.
  siege: >-
    Turn-based tactics on a board of seven by seven: three different defenders hold a village for six turns. Enemies show
    where they will strike next, and can be pushed into water or into one another. Two maps, and undo within a turn.
