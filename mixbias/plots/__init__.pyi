from . import style as style
from .clouds import permutation_cloud as permutation_cloud
from .curves import bias_curve as bias_curve
from .curves import sign_polynomial as sign_polynomial
from .maps import case_map as case_map
from .mixtures import mixture as mixture
from .panels import gallery as gallery
from .panels import overview as overview
