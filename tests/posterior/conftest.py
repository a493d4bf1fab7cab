import sys
from pathlib import Path

# For `simulated`, and for the populations on which the detector's targets are measured.
sys.path += [str(Path(__file__).parent), str(Path(__file__).parents[2] / "detect")]
