"""Reading the page's state one control at a time, and describing each control as it is read."""

from collections.abc import Mapping, Sequence
from math import ceil, floor
from typing import Any

LARGEST = 1e12  # Products of larger numbers can overflow a chart.


class Form:
    """Collects `controls` by the group that they stand in, and the `faults` of their values.

    A value that cannot be used gives way to its default, so that every control can still be shown.
    """

    def __init__(self, state: Mapping[str, str]) -> None:
        self.state, self.group = state, "setup"
        self.controls: list[dict[str, Any]] = []
        self.faults: list[str] = []

    def add(self, kind: str, key: str, label: str, value: object, **more: object) -> None:
        described = {"kind": kind, "key": key, "label": label, "value": value}
        self.controls.append({"group": self.group, **described, **more})

    def choice(
        self, key: str, label: str, default: str, options: Mapping[str, str], kind: str = "select"
    ) -> str:
        value = self.state.get(key, default)
        if value not in options:
            self.faults.append(f"{label} must be one of {', '.join(options)}, not {value!r}.")
            value = default
        self.add(kind, key, label, value, options=list(options.items()))
        return value

    def tick(self, key: str, label: str, default: bool) -> bool:
        options = {"yes": "", "no": ""}
        return self.choice(key, label, "yes" if default else "no", options, "checkbox") == "yes"

    def numbers(self, key: str, default: Sequence[float]) -> tuple[float, ...]:
        """Numbers with spaces between them. They have no control."""
        try:
            found = tuple(map(float, self.state.get(key, "").split()))
        except ValueError:
            found = (float("nan"),)
        if not all(abs(each) <= LARGEST for each in found):
            self.faults.append(
                f"`{key}` needs numbers of a size up to 1e12, not {self.state[key]!r}."
            )
            found = ()
        return found or tuple(default)

    def slider(
        self,
        key: str,
        label: str,
        default: float,
        ends: tuple[float, float],
        step: float,
        **more: object,
    ) -> float:
        """A number. The slider's `ends` widen to hold the default; a typed one may lie beyond."""
        value = self.numbers(key, [default])[0]
        ends = min(ends[0], floor(default)), max(ends[1], ceil(default))
        self.add("slider", key, label, value, ends=ends, step=step, **more)
        return value

    def count(
        self, key: str, label: str, default: int, ends: tuple[int, int], most: int, **more: object
    ) -> int:
        """A whole number from the lower end up. More than `most` is a fault."""
        value = self.numbers(key, [default])[0]
        if value % 1 or not ends[0] <= value <= most:
            span = f"from {ends[0]} to {most:,}"
            self.faults.append(f"{label} must be a whole number {span}, not {value:g}.")
            value = default
        self.add("slider", key, label, int(value), ends=ends, step=1, **more)
        return int(value)

    def items(self, key: str, label: str, default: int, ends: tuple[int, int]) -> int:
        """A number of items. It shrinks to fit a shorter scale, and the state remembers it."""
        value = min(self.count(key, label, default, ends, most=10_000), ends[1])
        self.controls[-1]["value"] = value
        return value
