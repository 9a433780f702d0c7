"""The `stylecontent` command. Each subcommand imports what it needs only when it runs."""

import importlib
import io
import os
import sys
import warnings
from functools import cache

from stylecontent import blas
from stylecontent.cli.arguments import parse
from stylecontent.errors import InputError, in_one_line
from stylecontent.progress import say


@cache
def _warn_once(message: str) -> None:
    say(f"Warning: {message}")


def main() -> None:
    arguments = parse(sys.argv[1:])
    blas.limit_new_libraries()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = lambda message, *_: _warn_once(in_one_line(message))
    module, _, function = arguments.handler.partition(":")
    try:
        code = getattr(importlib.import_module(module), function)(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        code = 2
    except KeyboardInterrupt:
        print("Stopped. What was finished is kept; the same command resumes.", file=sys.stderr)
        code = 130
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    sys.exit(code)
