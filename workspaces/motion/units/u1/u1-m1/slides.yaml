title: Reading velocity-time graphs
slides:
- id: s1
  title: Do Now
  body: |-
    **1.** A dog runs 60 m in 12 s. Calculate its speed.

    **2.** On a distance-time graph, what does a flat line show? What does the gradient show?

    **3.** A triangle has a base of 6 cm and a height of 5 cm. Calculate its area.
  notes: 4 minutes to settle, then 5 including answers. Pupils work alone. All data today are invented.
  answer: |-
    **1.** 5 m/s

    **2.** The object is stopped. Its speed.

    **3.** 15 cm²
- id: s2
  title: Speed or acceleration?
  body: |-
    Which tells you more about how a ride will feel: its speed or its acceleration?

    Today: find acceleration and distance from a velocity-time graph.
  notes: Take a vote. Return to it at the end.
- id: s3
  title: 'I Do: a cyclist''s ride'
  body: |-
    **Velocity** is speed in a given direction.

    **Acceleration** is the change in velocity each second.

    Straight slope: **uniform acceleration**.

    ```figure
    kind: graph
    alt: "A cyclist's velocity-time graph. Straight lines join (0, 0), (4, 8), (10, 8) and (12, 0). The sections are A, B and C."
    x: {label: Time (s), from: 0, to: 12, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 10, step: 2}
    lines: [{points: [[0, 0], [4, 8], [10, 8], [12, 0]]}]
    labels: [{at: [1.5, 5], label: A}, {at: [7, 9], label: B}, {at: [11.5, 5], label: C}]
    ```
  notes: Point to the vertical axis. In A she starts at rest and gains 2 m/s every second. A straight line means uniform acceleration.
- id: s4
  title: 'I Do: gradient is acceleration'
  body: |-
    $u$: initial velocity

    $v$: final velocity

    $$a = \frac{v - u}{t}$$

    $$a = \frac{8 - 0}{4} = 2\,\mathrm{m/s^2}$$

    ```figure
    kind: graph
    alt: "A cyclist's velocity-time graph. Straight lines join (0, 0), (4, 8), (10, 8) and (12, 0). The sections are A, B and C."
    x: {label: Time (s), from: 0, to: 12, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 10, step: 2}
    lines: [{points: [[0, 0], [4, 8], [10, 8], [12, 0]]}]
    labels: [{at: [1.5, 5], label: A}, {at: [7, 9], label: B}, {at: [11.5, 5], label: C}]
    ```
  notes: Draw the gradient triangle on A. t is the time taken. Pupils label the example on their handout (u = 0, v = 8, t = 4).
- id: s5
  title: 'We Do: a flat line'
  body: |-
    **4.** Read the cyclist's velocity at 5 s and at 9 s. Has she stopped in B? What is her acceleration?

    ```figure
    kind: graph
    alt: "A cyclist's velocity-time graph. Straight lines join (0, 0), (4, 8), (10, 8) and (12, 0). The sections are A, B and C."
    x: {label: Time (s), from: 0, to: 12, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 10, step: 2}
    lines: [{points: [[0, 0], [4, 8], [10, 8], [12, 0]]}]
    labels: [{at: [1.5, 5], label: A}, {at: [7, 9], label: B}, {at: [11.5, 5], label: C}]
    ```
  notes: Pairs try first. Name constant velocity. This is her fastest section, and her acceleration is zero.
  answer: |-
    **4.** 8 m/s both times.

    No: she has **constant velocity**.

    Her acceleration is 0 m/s².
- id: s6
  title: 'We Do: a falling line'
  body: |-
    **5.** Read her velocity at 10 s, 11 s and 12 s. Is she going backwards in C? Calculate her acceleration.

    ```figure
    kind: graph
    alt: "A cyclist's velocity-time graph. Straight lines join (0, 0), (4, 8), (10, 8) and (12, 0). The sections are A, B and C."
    x: {label: Time (s), from: 0, to: 12, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 10, step: 2}
    lines: [{points: [[0, 0], [4, 8], [10, 8], [12, 0]]}]
    labels: [{at: [1.5, 5], label: A}, {at: [7, 9], label: B}, {at: [11.5, 5], label: C}]
    ```
  notes: 'Check that pupils use 2 s, not 12 s. Name deceleration. Ask how being at rest would look: flat, on the time axis. Then ask aloud: "What is her acceleration from 10 s to 11 s only?" Expect (4 − 8) ÷ 1 = −4 m/s². The final velocity is not always zero.'
  answer: |-
    **5.** 8, 4 and 0 m/s.

    No: she moves forwards and slows. This is **deceleration**.

    $$a = \frac{0 - 8}{2} = -4\,\mathrm{m/s^2}$$
- id: s7
  title: 'We Do: area is distance'
  body: |-
    B: 8 × 6 = 48 m

    Triangle: ½ × base × height

    **6.** Shade the areas under A and C. Find the distance for each, then the total for the ride.

    ```figure
    kind: graph
    alt: "A cyclist's velocity-time graph. Straight lines join (0, 0), (4, 8), (10, 8) and (12, 0). The sections are A, B and C."
    x: {label: Time (s), from: 0, to: 12, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 10, step: 2}
    id: cyclist
    lines: [{points: [[0, 0], [4, 8], [10, 8], [12, 0]]}]
    labels: [{at: [1.5, 5], label: A}, {at: [7, 9], label: B}, {at: [11.5, 5], label: C}]
    answer:
      areas: [{points: [[0, 0], [4, 8], [4, 0]], label: 16 m}, {points: [[4, 0], [4, 8], [10, 8], [10, 0]], label: 48 m}, {points: [[10, 0], [10, 8], [12, 0]], label: 8 m}]
    ```
  notes: 'Model B first: 8 m every second for 6 s. Ask whether A is 8 × 4 = 32 m. No: she is slower than 8 m/s until the end.'
  answer: |-
    **6.** A: ½ × 4 × 8 = 16 m

    C: ½ × 2 × 8 = 8 m

    Total: 16 + 48 + 8 = 72 m
- id: s8
  title: 'We Do: room to stop?'
  body: |-
    **7.** She brakes at 10 s, when a gate is 11 m ahead. Does she stop in time? Give a reason.

    She needs ... and has ..., so ...

    ```figure
    kind: graph
    alt: "A cyclist's velocity-time graph. Straight lines join (0, 0), (4, 8), (10, 8) and (12, 0). The sections are A, B and C."
    x: {label: Time (s), from: 0, to: 12, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 10, step: 2}
    lines: [{points: [[0, 0], [4, 8], [10, 8], [12, 0]]}]
    labels: [{at: [1.5, 5], label: A}, {at: [7, 9], label: B}, {at: [11.5, 5], label: C}]
    ```
  notes: 'Name braking distance: from brakes on until stopped.'
  answer: '**7.** Yes. Her **braking distance** is 8 m and she has 11 m.'
- id: s9
  title: 'You Do: the taxi'
  body: |-
    Alone: **8** to **10**. Challenge: **11**.

    Write your name and your answers to 8(d), 9(b) and 10 on the back of your slip.

    Keep your slip hidden until your teacher says "Hold it up." Then do not change it.

    ```figure
    kind: graph
    alt: "A taxi's velocity-time graph. Straight lines join (0, 4), (2, 10), (5, 10), (10, 0) and (12, 0)."
    x: {label: Time (s), from: 0, to: 12, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 12, step: 2}
    id: taxi
    lines: [{points: [[0, 4], [2, 10], [5, 10], [10, 0], [12, 0]]}]
    ```
  notes: 7 minutes to work, 1 to show, 2 to mark. After the 7 minutes, say "Hold it up." Scan the slips before showing the answers. For 2 to 5 s in 8(d), read the velocity off the axis. For +2 or −1 in 9(b), list u, v and the time taken. For 50 m in 10, shade the triangle and compare it with the rectangle. Check the time interval in question 9. Cut 11 if time is short.
  answer: |-
    **8.** (a) 0–2 s (b) 2–5 s (c) 5–10 s (d) 10–12 s

    **9.** (a) 3 m/s² (b) −2 m/s²

    **10.** No: it needs 25 m and has only 22 m.

    **11.** 14 + 30 + 25 = 69 m
- id: s10
  title: Exit Ticket
  body: |-
    Answer alone, on your slip.

    **12.** In 4 s, a train goes from 50 m/s to 54 m/s. In 4 s, a hare goes from 0 m/s to 12 m/s. Which has the greater acceleration? Why?
  notes: 'Collect the slips before you move on. Then show the answer, and return to the vote: we feel changes in velocity.'
  answer: '**12.** The hare: it gains 3 m/s each second, and the train only 1 m/s.'
- id: s11
  title: Homework and next lesson
  body: |-
    Homework: questions **13** and **14**, about the horse.

    Think: what shape is the velocity-time graph of a trolley rolling down a ramp?
  notes: Homework takes about 10 minutes. Leave the question open for lesson 2.
