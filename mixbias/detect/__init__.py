"""Find random responders: arrays in, results out.

`answers` is rows by items, coded 1..points and not reversed, with NaN for a missing answer.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
