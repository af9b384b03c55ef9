title: 'Practical: a trolley on a ramp'
slides:
- id: s11
  title: 'Check your homework: the horse'
  body: |-
    Correct your work, then hand it in.

    Accelerations: 4 m/s² and −3 m/s²

    Distance: 18 + 36 + 24 = 78 m
  notes: Show this while pupils settle in seven groups of four (4 minutes). They correct lesson 1's homework; then collect it.
- id: s1
  title: Do Now
  body: |-
    **1.** A cyclist goes from rest to 8 m/s in 4 s, with uniform acceleration. Calculate her acceleration.

    **2.** Her velocity-time graph makes a triangle. Use its area to find the distance.

    **3.** Predict: will the velocity-time graph of a trolley rolling down a ramp go up, go down or stay flat? Why?
  notes: Pupils work alone for 5 minutes, including answers. Mark 1 and 2 only. Data in the questions are invented.
  answer: |-
    **1.** 2 m/s²

    **2.** ½ × 4 × 8 = 16 m

    **3.** Your results will test your prediction.
- id: s2
  title: Today's question
  body: |-
    How much of a journey's story can one line on a graph tell?

    You will time a trolley, plot its graph, and find its acceleration and distance.
  notes: Put the question and leave it open.
- id: s3
  title: Safety
  body: |-
    - A falling trolley can hurt feet. Have a catcher ready. Never push the trolley.
    - A ramp can slip and trap fingers. Do not move it or raise it. Keep fingers away from the wheels.
    - Put bags under the bench. Keep trolleys off the floor.
    - Keep metre rules flat on the bench, away from eyes.
  notes: 'Read aloud. Then show one run: front on the start line, 3, 2, 1, go, no push, stop the watch at the mark.'
- id: s4
  title: 'I Do: from a time to a point'
  body: |-
    A trolley goes 0.45 m in 1.5 s.

    Average speed:

    $$\frac{0.45}{1.5} = 0.30\,\mathrm{m/s}$$

    From rest, with uniform acceleration, final velocity is twice this:

    $v = 0.60\,\mathrm{m/s}$

    ```figure
    kind: graph
    size: large
    alt: "Blank gridded axes, with time from 0 to 3.5 s and velocity from 0 to 1.4 m/s."
    x: {label: Time (s), from: 0, to: 3.5, step: 0.5}
    y: {label: Velocity (m/s), from: 0, to: 1.4, step: 0.2}
    ```
  notes: 'This run is invented. Doubling works only from rest with uniform acceleration: the cyclist averaged 4 m/s and ended at 8 m/s. Plot (1.5, 0.60) on the grid. Say: "Plot the final velocity, not the distance."'
- id: s5
  title: 'We Do: time the trolley'
  body: |-
    Roles: releaser, timer, catcher, recorder.

    **4.** Release the trolley from rest at the start line. Time it to each mark twice. Repeat a run if the two times differ by more than 0.3 s. Record the mean time to 0.1 s.

    Marks: 0.20 m, 0.45 m, 0.80 m and 1.25 m.
  notes: '11 minutes to time, 2 to clear. Call the first run together. Watch for pushing. Everyone copies the times. Catchers return the trolleys; ramps stay put. If time runs short, drop unfinished runs first: those groups clear away on time and use the sample results.'
- id: s6
  title: 'You Do: velocities'
  body: |-
    **5.** Complete the table. Divide distance by mean time to get average speed. Double it to get final velocity.

    Do one row each, then share.
  notes: 4 minutes. Groups that did not finish their runs use the full set of sample results, on the answer slide.
  answer: |-
    **5.** Sample results (invented). Yours will differ.

    | Distance (m) | Mean time (s) | Average speed (m/s) | Final velocity (m/s) |
    | --- | --- | --- | --- |
    | 0.20 | 1.0 | 0.20 | 0.40 |
    | 0.45 | 1.5 | 0.30 | 0.60 |
    | 0.80 | 2.0 | 0.40 | 0.80 |
    | 1.25 | 2.5 | 0.50 | 1.00 |
- id: s7
  title: 'You Do: plot your graph'
  body: |-
    **6.** Plot final velocity against mean time. Include (0, 0). Draw a straight line of best fit from (0, 0).

    ```figure
    kind: graph
    size: large
    alt: "Blank gridded axes, with time from 0 to 3.5 s and velocity from 0 to 1.4 m/s."
    x: {label: Time (s), from: 0, to: 3.5, step: 0.5}
    y: {label: Velocity (m/s), from: 0, to: 1.4, step: 0.2}
    id: trolley
    answer:
      points: [[0, 0], [1, 0.4], [1.5, 0.6], [2, 0.8], [2.5, 1]]
      lines: [{points: [[0, 0], [2.5, 1]], label: Sample results}]
    ```
  notes: '7 minutes, alone. A line of best fit passes as close as possible to the points: no dot to dot. Check each first point, and that pupils use the last column.'
  answer: |-
    **6.** The sample results give a straight, rising line.

    **3.** The trolley goes down, but the graph goes up.
- id: s8
  title: 'You Do: gradient and area'
  body: |-
    **7.** Use the gradient of your line to find the acceleration.

    **8.** Find the area under your line, up to your last mean time. Compare it with 1.25 m. Why would top speed × time be wrong?
  notes: '4 minutes. Look at each line of best fit. Have any dot-to-dot line redrawn as one straight line with a ruler. Say: we assumed uniform acceleration when we doubled. Our results illustrate it; they do not prove it. If still behind, do questions 7 and 8 together from the sample graph, on the answer slide for question 6.'
  answer: |-
    From the sample results:

    **7.** $a = \frac{1.00 - 0}{2.5} = 0.40\,\mathrm{m/s^2}$

    **8.** ½ × 2.5 × 1.00 = 1.25 m, the taped distance.

    The trolley is only at top speed at the end.
- id: s9
  title: Exit Ticket
  body: |-
    Answer alone, on your slip.

    **9.** A ball's velocity-time graph is a straight line from rest to 6 m/s at 3 s. Find (a) its acceleration, (b) the distance it travels.
  notes: 3 minutes. Collect the slips unmarked.
- id: s10
  title: Homework and next lesson
  body: |-
    Homework: questions **10** to **13**, about a braking car. Bring it to lesson 3.

    Think: could we find a distance without knowing the time?
  notes: Homework takes about 10 minutes. Leave the question open.
