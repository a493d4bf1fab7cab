"""The Python that reproduces a scenario, written with the public API alone."""

from collections.abc import Iterator, Sequence

from mixbias.plots.explorer.scenario import MIXED, TYPES, Scenario, Summary


def script(
    scenario: Scenario, *, unrounded: bool = False, n: int | None = None, seed: int = 0
) -> str:
    """Code that builds `curve` and draws the explorer's figure, simulating samples of `n`.

    `unrounded` says whether there is a curve before rounding to draw too.

    >>> print(script(Scenario(mean_c=(1, 5))))
    import mixbias as mb
    <BLANKLINE>
    valid = mb.Normal.from_summaries(10, mean=3, var=1, cov=0.4)
    contaminant = mb.Normal.from_summaries(10, mean=[1, 5], var=1, cov=0)
    curve = mb.alpha_bias(valid, contaminant)
    print(curve)
    mb.plots.overview(curve)
    """
    return "\n".join(_lines(scenario, unrounded, n, seed))


def _lines(scenario: Scenario, unrounded: bool, n: int | None, seed: int) -> Iterator[str]:
    points, normal = scenario.points, scenario.responders == "normal"

    def bias(valid: str, contaminant: str) -> str:
        if scenario.reversed_positions:
            contaminant = f"mb.Reversed({contaminant}, keyed, points={points})"
        return f"mb.{scenario.statistic}_bias({valid}, {contaminant})"

    yield "import mixbias as mb\n"
    yield f"valid = {_normal(scenario.summaries[0])}"
    yield f"contaminant = {_normal(scenario.summaries[1]) if normal else _typed(scenario)}"
    if scenario.reversed_positions:
        yield f"keyed = {scenario.reversed_positions}  # Reverse-keyed items, counting from 0."
    if unrounded:
        yield f"unrounded = {bias('valid', 'contaminant')}\n"
    if points is not None:
        yield f"valid = mb.Rounded(valid, {points})"
        if normal:
            yield f"contaminant = mb.Rounded(contaminant, {points})"
    yield f"curve = {bias('valid', 'contaminant')}"
    yield "print(curve)"
    if n is not None:
        yield f"simulation = mb.simulate(curve, n={n}, rng={seed})"
    before = ", unrounded=unrounded" if unrounded else ""
    yield f"mb.plots.overview({'curve' if n is None else 'simulation'}{before})"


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
