"""A leaderboard as text. In every format, a name stays text."""

import csv
import io
import re
import shutil
import sys
from collections.abc import Callable

from stylecontent.boards import tables
from stylecontent.boards.board import Leaderboard
from stylecontent.records import to_json
from stylecontent.spreadsheets import as_cell

ON_A_TERMINAL = 40
LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
}


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def terminal(leaderboard: Leaderboard) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    colour = sys.stdout.isatty()
    width = shutil.get_terminal_size().columns if colour else 200
    console = Console(file=io.StringIO(), width=width, force_terminal=colour)
    for table in tables.as_text(leaderboard, ON_A_TERMINAL):
        # Figures are never cut short. The columns that do not fit go to a second table below.
        widths = [max(map(len, cells)) + 2 for cells in zip(table.header, *table.rows, strict=True)]
        wraps = [name in ("entrant", "method") for name in table.header]
        widths = [min(size, 24) if wrap else size for size, wrap in zip(widths, wraps, strict=True)]
        groups = [[0, 1]]
        for column in range(2, len(widths)):
            if (
                len(groups[-1]) > 2
                and sum(widths[c] for c in (*groups[-1], column)) + len(groups[-1]) > width
            ):
                groups.append([0, 1])
            groups[-1].append(column)
        console.print(Text(one_line(table.title), "bold"))
        for group in groups:
            columns = [
                Column(Text(one_line(table.header[c])), no_wrap=not wraps[c], overflow="fold")
                for c in group
            ]
            grid = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
            for row in table.rows:
                grid.add_row(*(Text(one_line(row[c])) for c in group))
            console.print(grid, "")
        for note in table.notes:
            console.print(Text(one_line(note)))
        if table.notes:
            console.print()
    assert isinstance(console.file, io.StringIO)
    return "\n".join(line.rstrip() for line in console.file.getvalue().splitlines())


def as_json(leaderboard: Leaderboard) -> str:
    return to_json(tables.as_data(leaderboard)) + "\n"


def as_csv(leaderboard: Leaderboard) -> str:
    rows, text = tables.as_rows(leaderboard), io.StringIO()
    columns = list(dict.fromkeys(key for row in rows for key in row))
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([as_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def markdown(leaderboard: Leaderboard) -> str:
    def escape(text: str) -> str:
        text = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", one_line(text))
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    lines = []
    for table in tables.as_text(leaderboard):
        rows = [table.header, ["---"] * len(table.header), *table.rows]
        lines += [f"## {escape(table.title)}", ""]
        lines += [f"| {' | '.join(map(escape, row))} |" for row in rows]
        lines += ["", *(f"- {escape(note)}" for note in table.notes), ""]
    return "\n".join(lines)


def latex(leaderboard: Leaderboard) -> str:
    def escape(text: str) -> str:
        return one_line(text).translate(str.maketrans(LATEX))

    def line(cells: list[str]) -> str:
        return " & ".join(map(escape, cells)) + r" \\"

    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    for table in tables.as_text(leaderboard):
        lines += [
            r"\begin{table}",
            rf"\caption{{{escape(table.title)}}}",
            r"\resizebox{\linewidth}{!}{%",
        ]
        lines += [
            rf"\begin{{tabular}}{{{'l' * len(table.header)}}}",
            r"\toprule",
            line(table.header),
        ]
        lines += [r"\midrule", *map(line, table.rows), r"\bottomrule", r"\end{tabular}}"]
        lines += [rf"\par{{\footnotesize {escape(note)}}}" for note in table.notes]
        lines += [r"\end{table}", ""]
    return "\n".join(lines)


def html(leaderboard: Leaderboard) -> str:
    from stylecontent.boards.page import render

    return render(leaderboard)


FORMATS: dict[str, Callable[[Leaderboard], str]] = {
    "table": terminal,
    "json": as_json,
    "csv": as_csv,
    "markdown": markdown,
    "latex": latex,
    "html": html,
}
