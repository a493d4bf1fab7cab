"""The posterior detector: how likely each row is to be careless, given the rest of the sample.

docs/posterior.md gives the model. `layout` and `rows` prepare the answers. An honest row's
probability is that of its option `counts` times that of their `order`, which rests on `forecasts`
from a `normal` model. `kinds` are the random responders, `mixture` weighs them against honest
people, and `fitting` fits it all and admits kinds. `side` adds checks and times, `onsets` finds who
gave up, and `scenarios` carries the uncertainty. `detector` runs it, and `planning` tries it on
pilot data.
"""
