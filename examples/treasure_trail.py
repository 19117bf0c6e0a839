"""The treasure trail as an absorbing Markov chain, and then a campaign of trails."""

from fractions import Fraction

import numpy as np

import gamebook

# SearchNode after trail. Here a clue of type 6 is a riddle, drawn from a table; a param of 0 turns its goal off.
CAMPAIGN = """
param riddles = 0
param wanted = 0
counter heard = 0
counter intel = 0
counter rolls = 0

section new_trail rolls = 0; goto trail

section trail
  roll 1d6 + rolls
  rolls += 1
  -> riddle if roll = 6 and riddles > 0
  -> intel if roll = 7 and wanted > 0
  -> trail if roll < 6 or roll = 6 and riddles = 0
  -> new_trail otherwise

section riddle
  roll 1d(riddles)
  if roll <= heard: end "The same riddle again"
  heard += 1
  -> trail

section intel
  intel += 1
  if intel = wanted: win
  -> new_trail
"""


def mean_trails(**goal: int) -> Fraction:
    """The last trail counts, even if the campaign stops in the middle of it."""
    visits = gamebook.odds(gamebook.parse(CAMPAIGN), exact=True, detail=True, set=goal).visits or {}
    return Fraction(visits["new_trail"] or 0)


if __name__ == "__main__":
    chain = gamebook.markov_chain(gamebook.load("treasure-trail"))
    rolling = [number for number, state in enumerate(chain.states) if state.startswith("trail")]
    transition = chain.transition.toarray()[np.ix_(rolling, rolling)]
    fundamental = np.linalg.inv(np.eye(len(rolling)) - transition)  # chain.fundamental has it for every state
    print("From one roll to the next:", transition.round(3), sep="\n")
    print("Mean visits:", fundamental.round(3), sep="\n")
    print(f"A trail takes {fundamental[0].sum():.4f} rolls on average")
    print(f"Of 20 riddles, one repeats after {float(mean_trails(riddles=20)):.4f} trails")
    print(f"Five pieces of intel take {float(mean_trails(wanted=5)):.4f} trails")
