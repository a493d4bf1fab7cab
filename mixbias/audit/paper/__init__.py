"""What goes into a paper: the methods paragraph and APA tables, for Word and LaTeX."""
