"""What happens to a statistic when a sample is mixed with the wrong population."""

import lazy_loader

# `audit` is also a folder's name. Importing the function now lets it keep the name for good.
from mixbias.audit import audit as audit

# The public names are listed in __init__.pyi and load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
