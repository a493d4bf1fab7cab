"""Ilagan and Falk's permutation tests: five methods over one engine."""
