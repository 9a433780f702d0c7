"""Marks and notes: what a reader must know to judge whether a comparison was fair."""

from collections import Counter, defaultdict

from stylecontent.boards import statistics
from stylecontent.boards.board import Board
from stylecontent.boards.entrants import ADAPTS, FAIR, SWEEP_TOP, Entrant, show


def mark(board: Board) -> None:
    entrants, families = board.entrants, defaultdict(list)
    seeds = {seed for entrant in entrants for seed in entrant.runs}
    for entrant in entrants:
        families[entrant.family].append(entrant)
        if entrant.record["adapts"]:
            entrant.marks.append(ADAPTS)
        if len(entrant.runs) < len(seeds):
            entrant.marks.append(f"{len(entrant.runs)} of {len(seeds)} seeds")
    uses = Counter(name for entrant in entrants for name in entrant.names)
    for family in families.values():
        # A setting with a name of its own is a stated method, and no part of a sweep.
        _mark_sweep(board, family, [e for e in family if all(uses[name] > 1 for name in e.names)])
    if len(entrants) > 1 and len(board.units) < statistics.FEWEST_UNITS:
        board.notes.append(
            f"There are too few units ({len(board.units)}) to tell methods apart. "
            f"A test needs {statistics.FEWEST_UNITS}."
        )
    if any(len(entrant.runs) < len(seeds) for entrant in entrants):
        board.notes.append(
            "Entrants ran different seeds. A score pools all of an entrant's seeds; the order and "
            "the tests compare entrants only on the seeds that they share."
        )


def _mark_sweep(board: Board, family: list[Entrant], unnamed: list[Entrant]) -> None:
    """Among the settings of one model, mark the one that won on test data, and the fair one."""
    selecting = [entrant for entrant in unnamed if entrant.selects]
    swept = unnamed if len(selecting) > 1 else [e for e in unnamed if not e.selects]
    if len(swept) > 1 or (len(family) > 1 and family[0] in swept):
        swept[0].marks.append(SWEEP_TOP)
        fair = [entrant for entrant in family if entrant.selects and entrant not in swept]
        for entrant in fair:
            entrant.marks.append(FAIR)
        remedy = f'Quote "{fair[0].name}", which used' if fair else "For a fair figure, use"
        board.notes.append(
            f'The best setting of "{family[0].family[1]}" was chosen on test data, so its score '
            f"flatters it. {remedy} `select` on the training data."
        )


def explain_splits(boards: list[Board]) -> None:
    """Where an experiment has several boards, say what sets each apart."""
    siblings = defaultdict(list)
    for board in boards:
        siblings[board.experiment].append(board)
    for family in (family for family in siblings.values() if len(family) > 1):
        settings = [
            {
                f"{part}.{k}": show(v)
                for part in ("dataset", "task")
                for k, v in b.config[part].items()
            }
            for b in family
        ]
        keys = sorted({key for own in settings for key in own} - {"task.metric"})
        differing = [key for key in keys if len({own.get(key) for own in settings}) > 1]
        apart = [", ".join(f"{k}={own[k]}" for k in differing if k in own) for own in settings]
        counts = Counter(apart)
        for board, text in zip(family, apart, strict=True):
            if counts[text] > 1:
                text = ", ".join(filter(None, (text, f"the data's content ({board.data[:8]})")))
            board.notes.insert(0, f"Apart from the other boards of {board.experiment} by: {text}.")
