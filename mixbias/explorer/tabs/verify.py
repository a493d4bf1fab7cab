"""A typed claim's verdict, or a theorem's steps. SymPy and z3 load only when one is asked for."""

from collections.abc import Mapping
from html import escape
from typing import Any

from mixbias import proofs


def show(state: Mapping[str, str]) -> dict[str, Any]:
    if claim := state.get("claim", "").strip():
        return {"html": _html(proofs.check(claim)._repr_markdown_())}
    if theorem := state.get("theorem"):
        return {"html": _html(proofs.verify(theorem)._repr_markdown_())}
    return {}


def _html(markdown: str) -> str:
    """Formulas become MathML, and the names of entries buttons that open their steps."""
    from latex2mathml.converter import convert
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    from mixbias.proofs.catalogue import ENTRIES

    def formula(latex: str, options: Mapping[str, Any]) -> str:
        mathml = convert(latex, display="block" if options["display_mode"] else "inline")
        # Chromium does not stretch a bar over all that it averages, so the style sheet draws it.
        return mathml.replace('<mo accent="true">&#x02015;</mo>', '<mspace class="bar"></mspace>')

    def code(_: object, tokens: Any, at: int, *rest: object) -> str:
        text = escape(tokens[at].content)
        return (
            f'<button data-theorem="{text}">{text}</button>'
            if text in ENTRIES
            else f"<code>{text}</code>"
        )

    parser = MarkdownIt("js-default").use(dollarmath_plugin, renderer=formula, double_inline=True)
    parser.add_render_rule("code_inline", code)
    return str(parser.render(markdown))
