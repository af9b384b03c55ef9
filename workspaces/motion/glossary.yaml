terms:
- term: velocity
  definition: Speed in a given direction, measured in metres per second (m/s).
  unit: u1
- term: acceleration
  definition: The change in velocity each second, measured in metres per second squared (m/s²).
  unit: u1
- term: deceleration
  definition: Slowing down. For something moving forwards, the acceleration is negative and its velocity-time graph slopes down.
  unit: u1
- term: gradient
  definition: 'How steep a line is: the change on the vertical axis divided by the change on the horizontal axis. On a velocity-time graph it is the acceleration.'
  unit: u1
- term: uniform acceleration
  definition: Acceleration that stays the same, so the velocity changes by the same amount every second.
  unit: u1
- term: braking distance
  definition: How far a vehicle travels from when its brakes go on until it stops.
  unit: u1
- term: initial velocity
  definition: The velocity at the start of the part of the motion you are looking at. Its symbol is $u$.
  unit: u1
- term: final velocity
  definition: The velocity at the end of the part of the motion you are looking at. Its symbol is $v$.
  unit: u1
- term: line of best fit
  definition: One straight line or smooth curve that passes as close as possible to the points on a graph.
  unit: u1
- term: constant velocity
  definition: Moving at the same speed in the same direction. The acceleration is zero and the velocity-time graph is flat.
  unit: u1
- term: average speed
  definition: The total distance travelled divided by the total time taken, in m/s.
  unit: u1
