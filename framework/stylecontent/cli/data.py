"""`data` and `data fetch NAME`."""

from argparse import Namespace

from stylecontent.downloads import Download, data_root, is_fetched
from stylecontent.errors import InputError, did_you_mean, without_password
from stylecontent.progress import say
from stylecontent.registry import installed


def data(arguments: Namespace) -> int:
    say(*installed().problems)
    downloads = installed().downloads
    if not arguments.action:
        for name, download in downloads.items():
            print(_about(download, "fetched" if is_fetched(name) else "not fetched"), end="\n\n")
        print(f"Data sets are kept in {data_root()}; STYLECONTENT_DATA sets another folder.")
        print("To download one: stylecontent data fetch NAME")
        return 0
    if arguments.name is None:
        raise InputError(f"Name the data set to fetch: {', '.join(downloads)}.")
    if arguments.name not in downloads:
        hint = did_you_mean(arguments.name, downloads)
        raise InputError(f'There is no data set "{arguments.name}". {hint}')

    from stylecontent.fetching import fetch, source

    download = downloads[arguments.name]
    print(_about(download, without_password(source(download))), flush=True)
    outcome = "Fetched and verified" if fetch(download) else "Already here, and verified"
    print(f"{outcome}: {data_root() / download.name}")
    return 0


def _about(download: Download, remark: str) -> str:
    lines = (download.summary, f"Credit: {download.credit}", f"Terms: {download.terms}")
    return "\n  ".join((f"{download.name} ({remark})", *filter(None, lines)))
