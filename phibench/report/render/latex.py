"""A table in LaTeX, with booktabs, in which users' text stays text."""

import re

from phibench.report.content.cells import Cell, Number, Table

_GREEK = {"ϕ": "phi", "φ": "varphi", "η": "eta", "γ": "gamma", "δ": "delta", "Δ": "Delta"}
_GREEK |= {"ε": "varepsilon", "μ": "mu", "π": "pi", "σ": "sigma", "α": "alpha", "β": "beta"}
_GREEK |= {
    "λ": "lambda",
    "τ": "tau",
    "κ": "kappa",
    "ρ": "rho",
    "∞": "infty",
    "×": "times",
    "±": "pm",
}
_NAMED = {
    "\\": "backslash",
    "~": "asciitilde",
    "^": "asciicircum",
    "<": "less",
    ">": "greater",
    "|": "bar",
}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"\\text{name}{{}}" for character, name in _NAMED.items()}
    | {character: f"$\\{name}$" for character, name in _GREEK.items()}
    # After \\, a [ or a * would be read as its argument.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$", "\n": " ", "\r": " "}
)
_HEADINGS = {"cη": r"$c\eta$", "T(ε)": r"$T(\varepsilon)$", "Smallest D_t": "Smallest $D_t$"}


def as_latex(table: Table) -> str:
    columns = table.columns
    alignment = "".join("r" if table.is_numeric(column) else "l" for column in columns)
    heading = " & ".join(_HEADINGS.get(column) or escaped(column) for column in columns)
    cells = ([_cell(row.get(column, "")) for column in columns] for row in table.rows)
    body = [" & ".join(row) + r" \\" for row in cells]
    lines = [
        f"% {table.caption}",
        r"% Needs \usepackage{booktabs}.",
        rf"\begin{{tabular}}{{{alignment}}}",
    ]
    lines += [r"\toprule", heading + r" \\", r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def _cell(cell: Cell) -> str:
    if not isinstance(cell, Number) or not re.fullmatch(r"[-\d.,e+]+", cell.text):
        return escaped(str(cell))
    digits, _, exponent = cell.text.replace(",", "{,}").partition("e")
    return f"${digits}" + (rf" \times 10^{{{int(exponent)}}}$" if exponent else "$")
