from . import formulas as formulas
from . import thesis as thesis
from .cases import Classification as Classification
from .cases import classify_cubic as classify_cubic
from .cases import classify_quadratic as classify_quadratic
