"""The two papers' claims, derived and checked by machine, with their errata."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
