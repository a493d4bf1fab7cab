"""The explorer's style sheet."""

from importlib.resources import files

from bokeh.model import Model
from bokeh.models import LayoutDOM

SHEET = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
TEMPLATE = """
{% block postamble %}
<style>html { font-size: clamp(12.5px, min(1vw, 1.9vh), 26px); background: white }</style>
{% endblock %}
"""


def dress(root: Model) -> None:
    """Give the sheet to everything under `root`. Bokeh shields each widget from the page's."""
    for part in root.references():
        if isinstance(part, LayoutDOM):
            part.stylesheets = [SHEET]
