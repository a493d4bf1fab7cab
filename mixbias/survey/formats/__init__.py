"""One module per kind of file. Each reads a `Table` that can write its own rows back."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
