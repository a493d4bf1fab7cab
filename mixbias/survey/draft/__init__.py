"""Guessing a codebook from a file: its columns, their blocks, options, scales and keying."""
