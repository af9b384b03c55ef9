title: How much room to stop?
slides:
- id: s1
  title: 'Do Now: the homework car'
  body: |-
    **1.** Calculate the acceleration in stop A and in stop B.

    **2.** Use the areas to find both braking distances.

    ```figure
    kind: graph
    size: small
    alt: "A car's velocity-time graph. Line A falls from 10 m/s at 0 s to rest at 2 s. Line B falls from 20 m/s at 0 s to rest at 4 s."
    x: {label: Time (s), from: 0, to: 5, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 25, step: 5}
    id: car-stops
    lines: [{points: [[0, 10], [2, 0]], label: A}, {points: [[0, 20], [4, 0]], label: B}]
    ```
  notes: 'Pupils work alone on questions 1 to 3 of the handout and check their homework lines against the graph. 5 minutes with answers. All data are invented. When marking question 1, ask: "B is faster. How do the lines show that its deceleration is the same?" Expect: "They have the same gradient, so they are parallel."'
  answer: |-
    **1.** Both are −5 m/s².

    **2.** A: ½ × 2 × 10 = 10 m

    B: ½ × 4 × 20 = 40 m
- id: s2
  title: 'Do Now: the barrier'
  body: |-
    **3.** A barrier is 30 m ahead when the brakes go on. In which stop does the car hit it? Give a reason.

    ```figure
    kind: graph
    size: small
    alt: "A car's velocity-time graph. Line A falls from 10 m/s at 0 s to rest at 2 s. Line B falls from 20 m/s at 0 s to rest at 4 s."
    x: {label: Time (s), from: 0, to: 5, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 25, step: 5}
    id: car-stops
    lines: [{points: [[0, 10], [2, 0]], label: A}, {points: [[0, 20], [4, 0]], label: B}]
    ```
  notes: Pupils correct their homework from the answers, including why the distance is four times as great. That explanation needs the car's numbers.
  answer: |-
    **3.** B: it needs 40 m and has only 30 m.

    **Homework:** B's triangle is twice as tall (20 m/s, not 10 m/s) and twice as wide (4 s, not 2 s). So its area is four times as big: 40 m, not 10 m.
- id: s3
  title: How much room?
  body: |-
    How can we work out how much room something needs to speed up or stop?

    Could we do it without knowing the time?

    ```figure
    kind: graph
    size: small
    alt: "A car's velocity-time graph. Line A falls from 10 m/s at 0 s to rest at 2 s. Line B falls from 20 m/s at 0 s to rest at 4 s."
    x: {label: Time (s), from: 0, to: 5, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 25, step: 5}
    id: car-stops
    lines: [{points: [[0, 10], [2, 0]], label: A}, {points: [[0, 20], [4, 0]], label: B}]
    ```
  notes: Ask both questions, then show the ready-made link on the next slide.
- id: s13
  title: 'I Do: two rules, one equation'
  body: |-
    From rest, the gradient gives $t = \frac{v}{a}$

    The area gives $s = \frac{1}{2} \times v \times t$

    Together they give $v^2 = 2as$

    With an initial velocity $u$: $v^2 - u^2 = 2as$

    **Check:** our cyclist, rest to 8 m/s at 2 m/s² in 16 m

    $8^2 - 0^2 = 64$ and $2 \times 2 \times 16 = 64$
  notes: 'About 2 minutes, with the check. Show it ready-made. Say: "You do not need to copy or reproduce this link." The check uses the cyclist from lesson 1: both sides come to 64. If time runs short, drop this slide first and just state the equation on the next.'
- id: s4
  title: 'I Do: what the symbols mean'
  body: |-
    $$v^2 - u^2 = 2as$$

    - $v$: final velocity (m/s)
    - $u$: initial velocity (m/s)
    - $a$: acceleration (m/s²)
    - $s$: distance (m)

    For **uniform acceleration** only.
  notes: Name each symbol. The equation works for uniform acceleration only.
- id: s5
  title: 'I Do: speeding up'
  body: |-
    A cyclist starts from rest and accelerates at 2 m/s² for 16 m.

    List: $u = 0$, $a = 2$, $s = 16$

    $$v^2 - 0^2 = 2 \times 2 \times 16 = 64$$

    $$v = \sqrt{64} = 8\,\mathrm{m/s}$$
  notes: Model list, substitute, solve, as if we did not know v. Show the square root key.
- id: s6
  title: 'I Do: braking in stop A'
  body: |-
    List: $u = 10$, $v = 0$, $a = -5$

    $$0^2 - 10^2 = 2 \times (-5) \times s$$

    $$s = \frac{-100}{-10} = 10\,\mathrm{m}$$
  notes: Braking to rest means v = 0, and a is negative. The answer matches the area.
- id: s7
  title: 'We Do: find a final velocity'
  body: |-
    **4.** A car at 4 m/s accelerates uniformly at 3 m/s² for 14 m. Calculate its final velocity.

    $$v^2 - u^2 = 2as$$
  notes: Pairs work one line at a time (3 minutes). Look for 16 added to both sides, then the square root.
  answer: |-
    **4.** $v^2 - 4^2 = 2 \times 3 \times 14 = 84$

    $v^2 = 100$

    $v = 10\,\mathrm{m/s}$
- id: s8
  title: 'We Do: twice as fast'
  body: |-
    Work alone. Show your working.

    **5.** In stop B, the car brakes from 20 m/s to rest with an acceleration of −5 m/s². Use the equation to find its braking distance.
  notes: 'Alone and unaided: 3 minutes, with feedback. Read the working before anyone corrects it, as pupils already know the distance. Then show the answer, and name only the mistakes that you saw. 4 m: squaring is 20 × 20, not 20 × 2, and 20 ÷ 5 gives the time, not the distance. 80 m: the 2 is left out; work out 2 × a before dividing. −40 m: a minus sign is lost, or u and v are swapped; list u = 20, v = 0, a = −5, and both sides are negative.'
  answer: |-
    **5.** $0^2 - 20^2 = 2 \times (-5) \times s$

    $$s = \frac{-400}{-10} = 40\,\mathrm{m}$$
- id: s14
  title: 'We Do: why is Sam wrong?'
  body: '**6.** Sam says: "Twice as fast means twice as far to stop." Use the numbers for stops A and B to explain why Sam is wrong.'
  notes: 'Pairs, 2 minutes. If you hear only "the speed is squared", ask: "Which numbers show that?" Either reason needs the car''s numbers. If time is still short after dropping the link slide, take this aloud with the closing question.'
  answer: |-
    **6.** 40 m is four times 10 m.

    At the same deceleration, the speed is squared in the equation: $20^2 = 400$ is four times $10^2 = 100$.

    Or: the triangle is twice as tall (20 m/s, not 10 m/s) and twice as wide (4 s, not 2 s).
- id: s11
  title: 'We Do: a little more speed'
  body: Why does a little more speed need so much more room to stop?
  notes: Ask the closing question now, before the task. Take one answer (1 minute).
  answer: The vehicle is faster and also brakes for longer. Braking distance depends on speed squared.
- id: s9
  title: 'You Do: Can the tram stop in time?'
  body: |-
    - Put away your handout and homework.
    - Turn over the task sheet.
    - Work alone for 16 minutes.
    - Use a pencil, a ruler and a calculator.
    - Show working, signs and units.
  notes: Read the situation aloud. Help with words only. After 11 minutes, move pupils on to the braking distance and advice.
- id: s10
  title: Exit Ticket
  body: |-
    Hand in your task sheet first. Then decide alone.

    **7.** A van brakes to a stop. Which is zero: $u$ or $v$? Be ready to vote with your hand.
  notes: 'Collect every task sheet first, uncorrected (1 minute). Read the question aloud. Pupils vote with eyes closed, with no calculation or writing. Note the votes, then show the answer (1 minute). If anyone chose u or did not vote, say: "u is the initial velocity, when the van is still moving. v is the final velocity, when it has stopped."'
  answer: '**7.** $v$, the final velocity, is zero, because the van ends at rest.'
- id: s12
  title: 'Homework: the Moodle quiz'
  body: |-
    - It takes about 12 minutes. Use a calculator.
    - Give each calculated answer as a number with its unit.
    - You can type m/s^2 for m/s².
  notes: Pupils take out their handouts. Point to the homework printed there (1 minute). Give the due date. Offer a school computer to anyone who needs one.
