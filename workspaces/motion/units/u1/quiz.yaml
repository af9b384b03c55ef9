title: 'Quiz: velocity-time graphs and acceleration'
minutes: 12
questions:
- objective: u1-o1
  kind: multiple-choice
  question: |-
    The data in this quiz are invented. The graph shows a bus journey. When is the bus at rest?

    ```figure
    kind: graph
    size: small
    alt: "A velocity-time graph. Straight lines join (0, 0), (4, 10), (8, 10), (12, 0) and (16, 0)."
    x: {label: Time (s), from: 0, to: 16, step: 2}
    y: {label: Velocity (m/s), from: 0, to: 12, step: 2}
    lines: [{points: [[0, 0], [4, 10], [8, 10], [12, 0], [16, 0]]}]
    ```
  options:
  - From 4 s to 8 s only
  - From 8 s to 12 s only
  - From 12 s to 16 s only
  - Wherever the line is flat
  answer: From 12 s to 16 s only
  explanation: At rest means a velocity of 0 m/s, which is from 12 s to 16 s. From 4 s to 8 s the line is flat, but the bus has a constant velocity of 10 m/s. From 8 s to 12 s it is slowing down and still moving.
  id: q1
- objective: u1-o1
  kind: multiple-choice
  question: |-
    The graph shows a skater. What is she doing from 3 s to 7 s?

    ```figure
    kind: graph
    size: small
    alt: "A velocity-time graph. Straight lines join (0, 1), (3, 6) and (7, 2)."
    x: {label: Time (s), from: 0, to: 8, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 7, step: 1}
    lines: [{points: [[0, 1], [3, 6], [7, 2]]}]
    ```
  options:
  - Moving forwards and decelerating
  - Moving backwards and accelerating
  - Moving downhill and accelerating
  - Moving backwards at constant velocity
  answer: Moving forwards and decelerating
  explanation: Her velocity falls from 6 m/s to 2 m/s, so she is decelerating. It stays above zero, so she is not moving backwards. The line is not a picture of a hill. Constant velocity would give a flat line.
  id: q2
- objective: u1-o7
  kind: multiple-choice
  question: In 5 s, a plane goes from 200 m/s to 205 m/s. In the same 5 s, a scooter goes from 2 m/s to 12 m/s. Which has the greater acceleration, and why?
  options:
  - The plane, because its final velocity is higher
  - The plane, because it travels further each second
  - Neither, because they speed up for the same time
  - The scooter, because it gains velocity more quickly
  - The scooter, because its initial velocity is lower
  answer: The scooter, because it gains velocity more quickly
  explanation: 'The scooter gains 2 m/s each second and the plane gains only 1 m/s. A higher final velocity, or travelling further each second, means fast, not a greater acceleration. The same time is not enough: the change in velocity matters too. A lower initial velocity does not tell you the change.'
  id: q3
- objective: u1-o2
  kind: numeric
  question: |-
    The graph shows a van. Calculate its acceleration from 4 s to 10 s. Give a number, with its sign, and the unit. You can give a power with ^, for example cm^3 for cm³.

    ```figure
    kind: graph
    alt: "A velocity-time graph. Straight lines join (0, 18), (4, 18) and (10, 3)."
    x: {label: Time (s), from: 0, to: 10, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 21, step: 3}
    lines: [{points: [[0, 18], [4, 18], [10, 3]]}]
    ```
  value: -2.5
  tolerance: 2%
  unit: m/s²
  unit_spellings:
  - m/s^2
  - m/s2
  - m/s/s
  - ms^-2
  - m s^-2
  - ms-2
  - m s-2
  - m s⁻²
  - ms⁻²
  - metres per second squared
  explanation: $a = \frac{v - u}{t} = \frac{3 - 18}{6} = -2.5\,\mathrm{m/s^2}$. The time taken is 6 s, not 10 s. The sign is negative because the van is slowing down.
  marks: 2
  id: q4
  working: slope(4, 10)
- objective: u1-o3
  kind: numeric
  question: |-
    The graph shows a runner. Calculate the distance he travels from 0 s to 10 s. Give a number and the unit.

    ```figure
    kind: graph
    alt: "A velocity-time graph. Straight lines join (0, 0), (4, 7) and (10, 7)."
    x: {label: Time (s), from: 0, to: 10, step: 1}
    y: {label: Velocity (m/s), from: 0, to: 8, step: 1}
    lines: [{points: [[0, 0], [4, 7], [10, 7]]}]
    ```
  value: 56
  tolerance: 2%
  unit: m
  unit_spellings:
  - metres
  - metre
  - meters
  - meter
  explanation: 'Distance is the area under the line. Triangle: $\frac{1}{2} \times 4 \times 7 = 14\,\mathrm{m}$. Rectangle: $6 \times 7 = 42\,\mathrm{m}$. Total: 56 m. An answer of 70 m treats him as running at top speed all the time.'
  marks: 2
  id: q5
  working: area(0, 10)
- objective: u1-o5
  kind: numeric
  question: |-
    A motorbike has an initial velocity of 5 m/s. It has a uniform acceleration of 2 m/s² for a distance of 36 m. Calculate its final velocity. Give a number and the unit.

    $$v^2 - u^2 = 2as$$
  value: 13
  tolerance: 2%
  unit: m/s
  unit_spellings:
  - ms^-1
  - m s^-1
  - ms-1
  - m s-1
  - m s⁻¹
  - ms⁻¹
  - metres per second
  explanation: $v^2 - 5^2 = 2 \times 2 \times 36 = 144$, so $v^2 = 169$ and $v = 13\,\mathrm{m/s}$. An answer of 169 misses the square root. An answer of 12 leaves out the initial velocity.
  marks: 2
  id: q6
  working: sqrt((5 m/s)^2 + 2 * (2 m/s^2) * (36 m))
- objective: u1-o5
  kind: numeric
  question: |-
    A lorry is moving at 18 m/s. It brakes to a stop with a uniform acceleration of −3 m/s². Calculate its braking distance. Give a number and the unit.

    $$v^2 - u^2 = 2as$$
  value: 54
  tolerance: 2%
  unit: m
  unit_spellings:
  - metres
  - metre
  - meters
  - meter
  explanation: $0^2 - 18^2 = 2 \times (-3) \times s$, so $s = \frac{-324}{-6} = 54\,\mathrm{m}$. An answer of 108 m leaves out the 2. An answer of 6 m doubles 18 instead of squaring it.
  marks: 2
  id: q7
  working: ((0 m/s)^2 - (18 m/s)^2) / (2 * (-3 m/s^2))
