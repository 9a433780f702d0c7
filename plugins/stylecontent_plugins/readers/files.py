"""What every reader needs: a folder's files, their text, their names in errors, and memory."""

import codecs
import os
import resource
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from stylecontent import InputError, natural_key

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
BYTE_ORDER_MARKS = {  # UTF-32's little-endian mark begins with UTF-16's, so it comes first.
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def files_under(path: Path, suffixes: Collection[str]) -> list[Path]:
    """The file itself, or a folder's files of these kinds at any depth, in natural order."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if not path.is_dir():
        return [path]
    files = sorted(_walk(path, suffixes, ()), key=lambda file: natural_key(str(file)))
    if not files:
        raise InputError(
            f"{path} holds no file that ends in {', '.join(suffixes)}. Give a folder that does."
        )
    return files


def one_file(path: Path, suffixes: Collection[str]) -> Path:
    """The file itself, or the only one of these kinds under a folder."""
    first, *others = files_under(path, suffixes)
    if others:
        raise InputError(f"{path} holds both {first.name} and {others[0].name}. Name one file.")
    return first


def _walk(folder: Path, suffixes: Collection[str], above: tuple[Path, ...]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # A link that leads back up.
        return
    with reading(folder, "a folder"):
        entries = list(os.scandir(folder))
    for entry in entries:
        # What operating systems, archivers and spreadsheets leave behind.
        if entry.name.startswith((".", "~$", "__MACOSX")):
            continue
        path = folder / entry.name
        if entry.is_dir():
            yield from _walk(path, suffixes, (*above, real))
        elif path.suffix.lower() in suffixes:
            yield path


@contextmanager
def reading(file: Path, kind: str) -> Iterator[None]:
    """Name the file in whatever a parser raises. `kind` is what it should be: "an image"."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(
            f"{file} cannot be read as {kind} ({reason.rstrip('.')}). Mend, replace or remove it."
        ) from None


def refuse_formats(file: Path, suffixes: Collection[str], instead: str) -> None:
    if file.suffix.lower() in suffixes:
        raise InputError(f"{file} is in a format that is not read. Save it as {instead}.")


def read_text(file: Path, encoding: str = "utf-8") -> str:
    """A file's text, in the encoding of its byte-order mark if it has one."""
    with reading(file, "text"):
        data = file.read_bytes()
    marked = (name for mark, name in BYTE_ORDER_MARKS.items() if data.startswith(mark))
    encoding = next(marked, encoding)
    remedy = "Save it as UTF-8, or name its encoding, as in dataset.encoding="
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"dataset.encoding={encoding} is unknown. Try utf-8 or cp1252.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}, line {line} is not {encoding} text. {remedy}cp1252.") from None
    if "\0" in text:
        raise InputError(f"{file} is not {encoding} text. {remedy}utf-16-le.")
    return text


def memory() -> int:
    """The bytes that this process may use: the least of its machine's, container's and own."""
    limits = [
        os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
        resource.getrlimit(resource.RLIMIT_AS)[0],
    ]
    if CONTAINER_LIMIT.exists() and (limit := CONTAINER_LIMIT.read_text().strip()).isdigit():
        limits.append(int(limit))
    return min(limit for limit in limits if limit > 0)


def require_memory(size: float, what: object, remedy: str) -> None:
    """Refuse data of `size` bytes unless there is room for them and for one training copy."""
    if 2 * size > (room := memory()):
        raise InputError(
            f"{what} would need {2 * size / 1e9:,.1f} GB of memory, "
            f"and there is {room / 1e9:,.1f} GB. {remedy}"
        )
