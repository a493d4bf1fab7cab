"""From a survey export to who was careless and what they did to each statistic."""

from mixbias.audit.pipeline import audit

__all__ = ["audit"]
