language: en-GB
title: Motion graphs and acceleration
learners: 28 Year 10 GCSE physics pupils in England (ages 14-15), of mixed attainment. They can already calculate speed from distance and time, and read distance-time graphs. Two are English learners at about B1 (home languages Polish and Arabic). One is dyslexic and needs a large sans-serif font, wide spacing and short lines.
minutes: 135
standards:
- code: 4.5.6.1.5
  statement: Acceleration. Average acceleration = change in velocity / time taken. An object that slows down is decelerating. Acceleration can be calculated from the gradient of a velocity-time graph. Distance travelled can be calculated from the area under a velocity-time graph. For uniform acceleration, $v^2 - u^2 = 2as$.
  unverified: false
big_ideas:
- id: b1
  statement: 'Acceleration tells you how quickly velocity changes, not how fast something is going: a fast object can have no acceleration, and a slow one can have a lot.'
- id: b2
  statement: 'The same line tells a different story on different axes: on a velocity-time graph, its gradient is the acceleration and the area under it is the distance travelled.'
- id: b3
  statement: 'When acceleration is uniform, a few measurements let you predict the rest of the motion: at the same deceleration, twice the speed takes four times the distance to brake to a stop.'
essential_questions:
- 'Which tells you more about how a ride will feel: its speed or its acceleration?'
- How much of a journey's story can one line on a graph tell?
- How can we work out how much room something needs to speed up or stop?
units:
- id: u1
  title: Velocity-time graphs and acceleration
  summary: 'Each lesson: settling 4 minutes, Do Now 5, exit 3. Lesson 1: gridded velocity-time graphs; gradient, deceleration, $a = \frac{v - u}{t}$ 14; area 9; You Do 10. Lesson 2 (ramps set up and taped beforehand): safety and demo 5; seven groups of four time a trolley over four distances and clear away 13; find velocities (twice average speed, if acceleration is uniform from rest) 4; plot on ready-scaled, labelled grids 7; gradient and area 4. Groups running late get sample results. Lesson 3 joins gradient and area into $v^2 - u^2 = 2as$: modelled and guided cases (speeding up; braking from a speed and its double) 17; task 16. Last homework: Moodle quiz (multiple choice; numbers with units, to 2%). Task, with graph and equations supplied: just one gradient, one area, one braking calculation and two sentences of advice on whether a tram could stop at the platform from a higher speed.'
  big_ideas:
  - b1
  - b2
  - b3
  minutes: 135
slides: true
large_print: true
home_languages:
- Polish
- Arabic
handout_sides: 4
template:
  file: sources/hillcrest-template.docx
  headings:
  - Class / date / period
  - Learning intention
  - Success criteria
  - Do Now
  - I Do
  - We Do
  - You Do
  - Exit Ticket
  - SEND and EAL
  - Risk assessment
  - Homework
