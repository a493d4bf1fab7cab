"""From a survey export to who answered at random and what they did to each statistic."""

from mixbias.audit.pipeline import audit

__all__ = ["audit"]
