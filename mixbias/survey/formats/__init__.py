"""One module per kind of file. Each reads a `Table` that can write its own rows back."""
