from . import detect as detect
from .errors import InputError as InputError
