"""The Python that reproduces a scenario, written with the public API alone."""

from collections.abc import Iterator, Sequence

from mixbias.bias.scenario import MIXED, TYPES, Scenario, Summary

# The statistics that have no function of their own, as alpha has `alpha_bias`.
OBJECTS = {"omega": "mb.statistics.omega", "slope": "mb.statistics.slope(y=0, x=1)"}
SIMULATED_SHARES = 21


def script(
    scenario: Scenario,
    *,
    unrounded: bool = False,
    n: int | None = None,
    seed: int = 0,
    up_to: float = 1,
) -> str:
    """Code that builds `curve` and draws the explorer's figure, simulating samples of `n`.

    `unrounded` says whether there is a curve before rounding to draw too. The figure ends at the
    share `up_to`.

    >>> print(script(Scenario(mean_c=(1, 5))))
    import matplotlib.pyplot as plt
    import mixbias as mb
    <BLANKLINE>
    valid = mb.Normal.from_summaries(10, mean=3, var=1, cov=0.4)
    contaminant = mb.Normal.from_summaries(10, mean=[1, 5], var=1, cov=0)
    curve = mb.alpha_bias(valid, contaminant)
    print(curve)
    mb.plots.overview(curve)
    plt.show()
    """
    return "\n".join(_lines(scenario, unrounded, n, seed, up_to))


def _lines(
    scenario: Scenario, unrounded: bool, n: int | None, seed: int, up_to: float
) -> Iterator[str]:
    points, normal = scenario.points, scenario.responders == "normal"

    def bias(valid: str, contaminant: str) -> str:
        if scenario.reversed_positions:
            contaminant = f"mb.Reversed({contaminant}, keyed, points={points})"
        if scenario.after:
            contaminant = f"mb.Switching({valid}, {contaminant}, after={scenario.attentive})"
        if scenario.statistic in OBJECTS:
            return f"mb.bias_of({OBJECTS[scenario.statistic]}, {valid}, {contaminant})"
        return f"mb.{scenario.statistic}_bias({valid}, {contaminant})"

    zoomed = up_to < 1
    yield "import matplotlib.pyplot as plt"
    if zoomed and n is not None:
        yield "import numpy as np"
    yield "import mixbias as mb\n"
    yield f"valid = {_normal(scenario.summaries[0])}"
    yield f"contaminant = {_normal(scenario.summaries[1]) if normal else _typed(scenario)}"
    if scenario.reversed_positions:
        yield f"keyed = {scenario.reversed_positions}  # Reverse-keyed items, counting from 0."
    if unrounded:
        yield f"unrounded = {bias('valid', 'contaminant')}\n"
    if scenario.rounds:
        yield f"valid = mb.Rounded(valid, {points})"
        if normal:
            yield f"contaminant = mb.Rounded(contaminant, {points})"
    yield f"curve = {bias('valid', 'contaminant')}"
    yield "print(curve)"
    if n is not None:
        shares = f", shares=np.linspace(0, {up_to}, {SIMULATED_SHARES})" if zoomed else ""
        yield f"simulation = mb.simulate(curve, n={n}{shares}, rng={seed})"
    before = ", unrounded=unrounded" if unrounded else ""
    end = f", up_to={up_to}" if zoomed else ""
    yield f"mb.plots.overview({'curve' if n is None else 'simulation'}{before}{end})"
    yield "plt.show()"


def _normal(summary: Summary) -> str:
    _, items, mean, var, cov = summary
    if len(var) == 2:
        matrix = ", ".join(map(_numbers, summary.matrix))
        return f"mb.Normal(mean={_numbers((mean * 2)[:2])}, cov=[{matrix}])"
    numbers = f"mean={_numbers(mean)}, var={_numbers(var)}, cov={_numbers([cov])}"
    return f"mb.Normal.from_summaries({items}, {numbers})"


def _typed(scenario: Scenario) -> str:
    def call(name: str) -> str:
        return f"mb.{TYPES[name].__name__}({scenario.points}, items={scenario.items_used})"

    if scenario.responders == "mixed":
        return f"mb.Mixture([{', '.join(map(call, MIXED))}], {list(MIXED.values())})"
    return call(scenario.responders)


def _numbers(values: Sequence[float]) -> str:
    """One number or a list, with every digit kept."""
    text = ", ".join(repr(float(each)).removesuffix(".0") for each in values)
    return text if len(values) == 1 else f"[{text}]"
