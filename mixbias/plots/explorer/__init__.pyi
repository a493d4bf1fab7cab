from .presets import PRESETS as PRESETS
from .scenario import Scenario as Scenario
from .server import Explorer as Explorer
from .server import explore as explore
