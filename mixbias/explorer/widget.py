"""The page in a notebook. It talks through the notebook's own connection, and needs no port."""

from typing import Any

from anywidget import AnyWidget

from mixbias.explorer.page import asset
from mixbias.explorer.showing import answer


class Widget(AnyWidget):
    """The page is sent when a view asks for it, so that a saved notebook does not hold it."""

    _esm = asset("frame.js")

    def __init__(self, page: str) -> None:
        super().__init__()
        self._page = page
        self.on_msg(self._reply)

    def _reply(self, _: object, asked: dict[str, Any], buffers: object) -> None:
        text = answer(asked["state"]) if "state" in asked else self._page
        self.send({"id": asked["id"], "text": text})
