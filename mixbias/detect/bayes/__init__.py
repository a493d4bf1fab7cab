"""The posterior detector: how likely each row is to be random, given the rest of the sample.

`layout` and `copies` prepare the rows. `normal` and `honest` model honest answers, `kinds` and
`order` random ones, and `learning` fits both sides together. `mixture` turns the evidence into
probabilities, `rules` into flags, and `detector` runs it all. `planning` tries it on pilot data.
"""
