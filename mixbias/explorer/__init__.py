"""The explorer: one page that owns its state, and `show`, from that state to what is shown.

`server`, `widget` and `site` are the three ways in which the page reaches that function.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
