terms:
- term: survey
  definition: Asking people the same question and counting their answers.
  unit: u1
- term: population
  definition: The whole group of people or things that you want to know about, such as all 600 students in a school or all the counters in a bag.
  unit: u1
- term: sample
  definition: The part of the population that you actually get answers from or check.
  unit: u1
- term: random sample
  definition: A sample picked by chance, so that every person or thing in the population is equally likely to be picked. As long as it is not tiny, it is usually like the population, but may not match it exactly. We also call this a fair sample.
  unit: u1
- term: unfair sample
  definition: A sample picked in a way that gives some of the population less chance of being picked, or no chance. Its percent may be much too high or too low, even if the sample is big.
  unit: u1
- term: estimate
  definition: A number that you work out from one or more samples to say about how many, or about what percent, for the whole population. It is usually a little off, even with a random sample.
  unit: u2
- term: scale up
  definition: To go from a sample to the whole population by taking the same percent of the population. If 25% of a random sample is red, a bag of 200 holds about 50 red.
  unit: u2
- term: center
  definition: The middle of the results on a dot plot, with about as many dots below it as above it.
  unit: u2
- term: spread
  definition: How far apart the results on a dot plot are. It shows how much the samples disagree.
  unit: u2
- term: give-or-take
  definition: About how far off an estimate may be, just by chance. On a dot plot of random samples of one size, go out equally on both sides of the center, and stop as soon as you hold at least three quarters of the dots. How far you went on each side is the give-or-take. 'About 50, give or take 10' means probably from 40 to 60. It is not a promise.
  unit: u2
