"""The probability of a row, for honest people and for each kind of random responder."""
