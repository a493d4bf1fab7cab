from . import formulas as formulas
