"""What happens to a statistic when a sample is mixed with the wrong population."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
