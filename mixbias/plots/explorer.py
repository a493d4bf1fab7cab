"""What the explorer and its figure start from: the thesis's cases, and each type of responder."""

from dataclasses import replace
from typing import NamedTuple

from mixbias.bias import thesis
from mixbias.bias.scenario import Scenario
from mixbias.errors import InputError


class Preset(NamedTuple):
    title: str
    scenario: Scenario


def _alpha(printed: thesis.AlphaSet, *, points: int, shift: int = 0) -> Scenario:
    mean_v, mean_c = (tuple(x + shift for x in mean) for mean in (printed.mean_v, printed.mean_c))
    return Scenario(**printed._replace(mean_v=mean_v, mean_c=mean_c)._asdict(), points=points)


def _spearman(printed: thesis.SpearmanSet) -> Scenario:
    return Scenario(
        statistic="spearman",
        mean_v=(printed.mean_v1, printed.mean_v2),
        var_v=(printed.var_v1, printed.var_v2),
        cov_v=printed.cov_v,
        mean_c=(printed.mean_c1, printed.mean_c2),
        var_c=(printed.var_c1, printed.var_c2),
        cov_c=printed.cov_c,
    )


def _mirrored(printed: thesis.SpearmanSet) -> thesis.SpearmanSet:
    """Negating one variable negates the bias, which turns a case into its mirror image."""
    negated = ("mean_v2", "mean_c2", "cov_v", "cov_c")
    return printed._replace(**{name: 0 - getattr(printed, name) for name in negated})


def _presets() -> dict[str, Preset]:
    likert = Scenario(mean_v=(4.3,), var_v=(0.6,), cov_v=0.1, points=5, responders="uniform")
    straight = replace(likert, responders="straight-lining")
    keyed = (2, 4, 6, 8, 10)
    presets = {
        "uniform": Preset("Uniform random responders", likert),
        "binomial": Preset("Binomial random responders", replace(likert, responders="binomial")),
        "centred": Preset("Random responders, equal means", replace(likert, mean_v=(3,))),
        "straight-lining": Preset("Straight-liners", straight),
        "reverse-keyed": Preset(
            "Straight-liners, reverse keying", replace(straight, reverse=keyed)
        ),
        "alternating": Preset("Alternating responders", replace(likert, responders="alternating")),
        "mixed": Preset("Random and straight-lining", replace(likert, responders="mixed")),
        "partly-careless": Preset("Careless after six items", replace(likert, after=6)),
    }
    for case, printed in thesis.TABLE_2_1.items():
        title = f"Alpha, five points: case {case}"
        presets[f"alpha-{case}"] = Preset(title, _alpha(printed, points=5))
    for case, printed in thesis.TABLE_2_2.items():
        # The thesis codes these answers 0 and 1. Coding them 1 and 2 changes no statistic.
        title = f"Alpha, two points: case {case}"
        presets[f"binary-{case}"] = Preset(title, _alpha(printed, points=2, shift=1))
    # Two printed sets miss their cases, so the mirror images of two others stand in.
    sets = thesis.SPEARMAN_SETS
    stand_ins = {"2c": _mirrored(sets["1c"]), "5": _mirrored(sets["6"])}
    for case, found in (sets | stand_ins).items():
        presets[f"spearman-{case}"] = Preset(f"Spearman: case {case}", _spearman(found))
    for case in stand_ins:
        title = f"Spearman: the set misprinted as {case}"
        presets[f"spearman-{case}-printed"] = Preset(title, _spearman(sets[case]))
    return presets


PRESETS = _presets()


def preset(name: str) -> Scenario:
    """The scenario of the preset `name`."""
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Choose from: {', '.join(PRESETS)}.")
    return PRESETS[name].scenario
