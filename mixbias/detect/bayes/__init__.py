"""The posterior detector: how likely each row is to be careless, given the rest of the sample.

docs/posterior.md gives the model. `data` prepares the rows, `models` gives their probabilities, and
`inference` fits the mixture of those. `detector` runs it all, `rules` and `reasons` make flags and
sentences of the `results`, and `planning` tries it on pilot data.
"""
