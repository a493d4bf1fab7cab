"""Printed claims that need a correction. Each entry runs its counterexample."""
