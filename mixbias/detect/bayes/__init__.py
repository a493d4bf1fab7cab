"""The posterior detector: how likely each row is to be random, given the rest of the sample.

`layout` and `copies` prepare the rows. `normal` and `honest` model honest answers, `kinds` and
`order` random ones, and `learning` fits both sides together. `mixture` turns their chances into
probabilities, `verdict` and `scenarios` say how far those hold, and `rules` makes flags of them.
`detector` runs it all, and `planning` tries it on pilot data.
"""
