title: 'Quiz: How far off might we be? (All data are invented.)'
minutes: 10
questions:
- id: q1
  objective: u2-o1
  question: A jar holds 500 beads. In a random sample of 20 beads, 6 are green. What is the best estimate of the number of green beads in the jar?
  options:
  - '6'
  - '30'
  - '150'
  - '350'
  explanation: 6 out of 20 is 30%, and 30% of 500 is 150. The answer 6 is the count in the sample only. The answer 30 is the percent, not yet scaled up. The answer 350 estimates the beads that are not green.
  answer: '150'
- id: q2
  objective: u2-o5
  question: A camp has 300 campers, ages 8 to 14. The cook wants to estimate how many of them like spicy food. Which sample is best to scale up to the whole camp?
  options:
  - 30 campers drawn from a mixed bag of the oldest campers' names
  - 30 campers drawn from a mixed bag of the 300 campers' names
  - 90 campers who choose to answer a poster that all 300 can see
  - 30 campers who happen to walk past the kitchen one morning
  explanation: With all 300 names in the bag, chance picks and every camper is equally likely to be picked. The bag of the oldest campers' names uses chance, but younger campers have none. The 90 who answer the poster pick themselves, and a bigger sample does not fix that. Asking whoever walks past gives less chance to campers who are seldom near the kitchen.
  answer: 30 campers drawn from a mixed bag of the 300 campers' names
- id: q3
  objective: u2-o4
  question: Students take 8 random samples of 50 seeds from one big sack. The percents of seeds that grow are 62, 66, 68, 70, 70, 72, 74 and 78. Which claim about the whole sack do the results best support?
  options:
  - Exactly 70% will grow, because that is the center of the results.
  - About 70% will grow, give or take 1, because two samples got 70%.
  - We cannot estimate the percent, because the samples do not agree.
  - About 70% will grow, give or take 4, because most were that close.
  explanation: The center is 70%, and the first band to hold three quarters of the results (6 of the 8) runs from 66% to 74%, so 'give or take 4' fits. 'Exactly 70%' forgets that even the center is an estimate. 'Give or take 1' holds only 2 of the 8 results. 'We cannot estimate' treats normal chance differences as a failure, though the results pile up near 70%.
  answer: About 70% will grow, give or take 4, because most were that close.
- id: q4
  objective: u2-o1
  question: A school has 800 students. Five random samples of 40 students are asked, "Do you have a cat?" The numbers who say yes are 7, 9, 10, 10 and 14. What is the best estimate of the number of students in the school who have a cat?
  options:
  - '50'
  - '200'
  - '80'
  - '280'
  explanation: The center is 10 out of 40, or 25%, and 25% of 800 is 200. The answer 50 only adds up the yes answers in the samples. The answer 80 treats 10 out of 40 as 10%. The answer 280 scales up the highest result, 14, instead of the center.
  answer: '200'
- id: q5
  objective: u2-o5
  question: |-
    A farmer has 400 apple trees, numbered 1 to 400. She checks three samples for bugs.

    - 40 trees picked by chance from numbers 1 to 100: 20 have bugs.
    - 40 trees picked by chance from numbers 1 to 400: 6 have bugs.
    - 120 trees that grow along the road: 48 have bugs.

    Choose the best sample to scale up. About how many trees on the whole farm have bugs?
  options:
  - '200'
  - '160'
  - '15'
  - '60'
  explanation: Only picking by chance from 1 to 400 makes every tree equally likely to be picked. In that sample, 6 out of 40 is 15%, and 15% of 400 is 60. The answer 15 is the percent, not yet scaled up. The answer 200 scales up the sample from 1 to 100, which uses chance but leaves out 300 trees. The answer 160 scales up the trees along the road. That sample is bigger, but the other trees have no chance.
  answer: '60'
- id: q6
  objective: u2-o4
  question: A reporter asks 600 adults at bus stops, and 90% want more buses. The city takes five random samples of 50 from all its adults. In these, 34%, 38%, 40%, 42% and 46% want more buses. Which claim about all the city's adults do the results best support?
  options:
  - Probably from 85% to 95% want more buses.
  - Probably from 60% to 70% want more buses.
  - Probably from 34% to 46% want more buses.
  - Exactly 40% of the adults want more buses.
  explanation: The random samples have a center of 40% and all lie within 6 of it, so 'from 34% to 46%' fits. 'From 85% to 95%' trusts the biggest sample, but it leaves out adults who do not ride the bus. 'From 60% to 70%' goes halfway between 40% and 90%, as if the unfair sample were just as good. 'Exactly 40%' ignores how much the random samples disagree.
  answer: Probably from 34% to 46% want more buses.
