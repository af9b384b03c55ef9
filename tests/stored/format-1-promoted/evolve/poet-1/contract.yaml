# Model-authored, for you to edit. Once it is confirmed, the ledger's copy holds and this file is not read.
format: 1
problem: Dull.
owner: skill # the prompt or skill itself, since no other fault leads to an edit
target: It is lively.
invariants: [] # each holds in every run: a sentence for the judge, an assertion as in a suite, or {keeps: WORDS}
hypothesis: It lacks a rule.
scope: # the files that an edit may touch, and the most words that it may add and remove
  files:
  - prompts/poet.md
  words: 150
delta: 0.05 # the smallest gain worth having, where scores run from 0 to 1
alpha: 0.25 # the accepted rate of false promotions
rho: 0.05 # the cap on critical regressions, as a share of the cases that could have one
critical_drop: 0.5 # a case that falls this far is a critical regression
target_weight: 0 # of the judge's score for `target`, beside the cases' assertions
candidates: 1
repeats: 1 # of each version on each case
rollouts: 200 # the most runs that the trial may make
