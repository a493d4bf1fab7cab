"""What each control does to a scenario. Every edit keeps the other fields in step with it."""

from dataclasses import replace
from statistics import fmean
from typing import Any

from mixbias.plots.explorer.scenario import Scenario

USUAL_POINTS = 5


def with_number(name: str, at: int | None, scenario: Scenario, value: float) -> Scenario:
    """Set the field `name`, or its entry `at`."""
    # A slider's steps arrive with float noise, which would move a scenario off a boundary.
    value = round(value, 6)
    old = getattr(scenario, name)
    change: dict[str, Any] = {name: value if at is None else (*old[:at], value, *old[at + 1 :])}
    return replace(scenario, **change)


def with_statistic(scenario: Scenario, statistic: str) -> Scenario:
    """Alpha has one variance for all items. A correlation has a mean and a variance for each."""
    if statistic == "alpha":
        return replace(_one_variance(scenario), statistic=statistic)
    paired = with_means(scenario, max(2, len(scenario.mean_v), len(scenario.mean_c)))
    var_v, var_c = (_repeated(var, 2) for var in (scenario.var_v, scenario.var_c))
    return replace(paired, statistic=statistic, var_v=var_v, var_c=var_c)


def with_items(scenario: Scenario, items: int) -> Scenario:
    """Drop whatever belongs to the items beyond the last."""
    return replace(
        _one_variance(scenario),
        items=items,
        mean_v=scenario.mean_v[:items],
        mean_c=scenario.mean_c[:items],
        reverse=tuple(item for item in scenario.reverse if item <= items),
    )


def with_means(scenario: Scenario, count: int) -> Scenario:
    """Give each population `count` means, which repeat along the items."""
    count = min(count, scenario.items)
    mean_v, mean_c = (_repeated(mean, count) for mean in (scenario.mean_v, scenario.mean_c))
    return replace(scenario, mean_v=mean_v, mean_c=mean_c)


def with_reversed(scenario: Scenario, count: int) -> Scenario:
    """Reverse `count` items: the even ones first, as questionnaires tend to."""
    items = range(1, scenario.items_used + 1)
    reverse = tuple(sorted([*items[1::2], *items[::2]][:count]))
    return replace(with_rounding(scenario, True) if count else scenario, reverse=reverse)


def with_responders(scenario: Scenario, responders: str) -> Scenario:
    """Any responder but the normal one picks among options, and so turns rounding on."""
    scaled = scenario if responders == "normal" else with_rounding(scenario, True)
    return replace(scaled, responders=responders)


def with_rounding(scenario: Scenario, rounded: bool) -> Scenario:
    """Without a scale there are no options to pick among or to reverse."""
    if rounded:
        return replace(scenario, points=scenario.points or USUAL_POINTS)
    return replace(scenario, points=None, responders="normal", reverse=())


def _one_variance(scenario: Scenario) -> Scenario:
    var_v, var_c = (round(fmean(var), 12) for var in (scenario.var_v, scenario.var_c))
    return replace(scenario, var_v=(var_v,), var_c=(var_c,))


def _repeated(values: tuple[float, ...], count: int) -> tuple[float, ...]:
    return (values * count)[:count]
