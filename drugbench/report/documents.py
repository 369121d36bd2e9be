"""The verdict and the main tables, as Markdown and as LaTeX."""

import re
from collections.abc import Callable, Iterator, Sequence

from drugbench.report.blocks import Cell, Table
from drugbench.report.words import printable

LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "†": r"\dag{}",
}


def latex_text(text: str) -> str:
    # At the start of a row, a bracket or a star would be read as an option of the line break before it.
    return "{}" * printable(text).lstrip().startswith(("[", "*")) + printable(text).translate(str.maketrans(LATEX))


def markdown_text(text: str) -> str:
    # An underscore inside a word, as in most model names, is no markup.
    escaped = re.sub(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _joined(cells: Sequence[Cell], escape: Callable[[str], str], separator: str) -> str:
    return separator.join(escape(f"{cell.text} {cell.detail}".strip()) for cell in cells)


def markdown(title: str, paragraphs: Sequence[str], tables: Sequence[Table]) -> Iterator[str]:
    yield f"# {markdown_text(title)}"
    for paragraph in paragraphs:
        yield f"\n{markdown_text(paragraph)}"
    for table in tables:
        yield f"\n{markdown_text(table.caption)}\n"
        yield f"| {_joined(table.header, markdown_text, ' | ')} |"
        yield f"| {' | '.join('---:' if numeric else '---' for numeric in table.numeric)} |"
        yield from (f"| {_joined(row, markdown_text, ' | ')} |" for row in table.rows)


def latex(paragraphs: Sequence[str], tables: Sequence[Table]) -> Iterator[str]:
    yield r"% For \input in a document with \usepackage{booktabs,longtable}."
    for paragraph in paragraphs:
        yield f"\n{latex_text(paragraph)}"
    for table in tables:
        alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
        yield "\n" + rf"{{\footnotesize\setlength{{\tabcolsep}}{{4pt}}\begin{{longtable}}{{{alignment}}}"
        yield rf"\caption{{{latex_text(table.caption)}}} \\"
        head = rf"\toprule {_joined(table.header, latex_text, ' & ')} \\ \midrule"
        yield rf"{head} \endfirsthead"
        yield rf"{head} \endhead"
        yield from (rf"{_joined(row, latex_text, ' & ')} \\" for row in table.rows)
        yield r"\bottomrule \end{longtable}}"
