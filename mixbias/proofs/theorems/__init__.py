"""The claims that hold, one module to a topic."""
