"""From a survey export to who answered at random and what they did to each statistic."""

import sys
from types import ModuleType

from mixbias.audit.pipeline import audit
from mixbias.audit.results import Audit

__all__ = ["Audit", "audit"]


class _Callable(ModuleType):
    """`mixbias.audit` names both this package and its function, so calling either works."""

    __call__ = staticmethod(audit)


sys.modules[__name__].__class__ = _Callable
