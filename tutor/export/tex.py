"""Text and formulas in TeX's syntax, for LaTeX and for Markdown."""

import re

from tutor.export.blocks import Equation
from tutor.export.wrapping import BLANK, opened, rows, stacked
from tutor.sheet.lines import Line
from tutor.sheet.notation import Word

COLOURED = ("net", "oj", "sigm", "DW", "G")
_SIGNS = {
    "−": "-", "·": r"\cdot ", "×": r"\times ", "≤": r"\le ", "≥": r"\ge ", "≈": r"\approx ", "±": r"\pm ",
    "→": r"\to ", "½": r"\tfrac{1}{2}", "²": "^{2}", "∂": r"\partial ", "η": r"\eta ", "α": r"\alpha ",
    "δ": r"\delta ", "Δ": r"\Delta ", "ε": r"\varepsilon ", "Σ": r"\Sigma ", "σ": r"\sigma ",
}  # fmt: skip
_IN_FORMULA = str.maketrans(_SIGNS | {",": "{,}", "|": r"\vert "})
_IN_TEXT = str.maketrans(
    {sign: f"${command}$" for sign, command in _SIGNS.items()}
    | {sign: "\\" + sign for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # after \\ they would be read as its options
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        '"': r"\textquotedbl{}",
    }
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}", "-": "-{}"}
)
_WORDS = re.compile(r"(exp|ln|tanh|max)(?=\()|(?:[A-Za-z]{2}|[Ѐ-ӿ])[A-Za-zЀ-ӿ’ ]*")
_POWER_OF_TEN = re.compile(r"e(−?\d+)")


def text(words: str) -> str:
    return words.translate(_IN_TEXT)


def formula(line: Line, coloured: bool = False) -> str:
    if line is BLANK:
        return r"\underline{\hspace{15em}}"
    if isinstance(line, Word):
        plain = _word(line)
        return rf"\textcolor{{{line.kind}}}{{{plain}}}" if coloured and line.kind in COLOURED else plain
    if line.op == "/":
        return r"\frac" + "".join(f"{{{formula(part, coloured)}}}" for part in stacked(line))
    return "".join(formula(part, coloured) for part in opened(line))


def aligned(equation: Equation, characters: int, coloured: bool = False) -> str:
    """The inside of an `aligned` environment."""
    lines = ("".join(formula(part, coloured) for part in row) for row in rows(equation, characters))
    return formula(equation.label, coloured) + " &" + " \\\\\n  &".join(lines)


def _word(word: Word) -> str:
    if word.kind == "rest" or (word.numeric and not any(map(str.isnumeric, word.text))):
        return rf"\text{{{word.text}}}"
    if word.numeric:
        return _POWER_OF_TEN.sub(r"×10^{\1}", word.text).translate(_IN_FORMULA)
    upright = _WORDS.sub(lambda found: rf"\{found[1]}" if found[1] else rf"\text{{{found[0]}}}", word.text)
    indices = (f"{sign}{{{index}}}" for sign, index in (("_", word.sub), ("^", word.sup)) if index)
    return upright.translate(_IN_FORMULA) + "".join(indices)
