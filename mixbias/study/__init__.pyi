from .design import Design as Design
from .results import StudyResult as StudyResult
from .runner import run_study as run_study
