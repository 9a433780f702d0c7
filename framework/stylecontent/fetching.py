"""Downloading a data set: verified, resumable, and put in place whole or not at all."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from urllib.parse import quote

import pooch
from filelock import FileLock

from stylecontent.downloads import Download, data_root, is_fetched
from stylecontent.errors import InputError, without_password
from stylecontent.progress import progress

CONNECTIONS, RETRIES = 8, 2


def source(download: Download) -> str:
    """Where the files come from. A mirror serves a copy of a `STYLECONTENT_DATA` folder."""
    mirror = os.environ.get("STYLECONTENT_MIRROR")
    if not mirror:
        return download.url
    if not mirror.startswith(("http://", "https://")):
        raise InputError(f"STYLECONTENT_MIRROR={mirror} is not an HTTP URL. Mend or unset it.")
    return f"{mirror.rstrip('/')}/{quote(download.name)}/"


def fetch(download: Download) -> bool:
    """Download a data set, or verify the one that is there. Says whether it was downloaded."""
    folder = data_root() / download.name
    staging = folder.with_name(f".{download.name}.partial")
    try:
        if not is_fetched(download.name):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_name(f".{download.name}.lock")):
                if not is_fetched(download.name):  # Another process may have just finished.
                    _download(download, staging)
                    staging.replace(folder)
                    return True
        _verify(download, folder)
    except OSError as error:
        raise InputError(
            f"{folder} cannot be used: {error.strerror}. Mend that, or set STYLECONTENT_DATA."
        ) from None
    return False


def _download(download: Download, staging: Path) -> None:
    """Files that an earlier attempt left in `staging` are kept if their checksums hold."""
    files, url = download.files(), source(download)
    urls = {name: url + quote(name) for name in files}
    store = pooch.Pooch(staging, url, files, urls, retry_if_failed=RETRIES)
    pooch.get_logger().setLevel(logging.WARNING)
    for name in files:
        (staging / name).parent.mkdir(parents=True, exist_ok=True)

    def get(name: str) -> None:
        try:
            store.fetch(name)
        except (OSError, ValueError) as error:  # The errors of `requests` are OSErrors.
            failure = without_password(f"{urls[name]} could not be fetched: {_reason(error)}")
            raise InputError(
                f"{failure}. What has arrived is kept. "
                f"To resume, run: stylecontent data fetch {download.name}"
            ) from None

    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        jobs = [pool.submit(get, name) for name in files]
        for job in progress(as_completed(jobs), download.name, len(jobs)):
            job.result()
    finally:
        pool.shutdown(cancel_futures=True)
    # Temporary files are private to their owner, and a killed attempt leaves some behind.
    mode = staging.stat().st_mode & 0o666
    for file in [path for path in staging.rglob("*") if path.is_file()]:
        if file.relative_to(staging).as_posix() in files:
            file.chmod(mode)
        else:
            file.unlink()


def _reason(error: BaseException) -> str:
    """The first cause of a failure, in a few words."""
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code} {response.reason}"
    if "does not match the known hash" in str(error):  # Pooch has no class for this error.
        return "its checksum is wrong"
    while error.__context__:
        error = error.__context__
    return str(getattr(error, "strerror", None) or error)


def _verify(download: Download, folder: Path) -> None:
    """The folder may hold the user's own copy, so nothing in it is replaced."""
    files = download.files()
    faulty = [
        name
        for name, checksum in progress(files.items(), download.name)
        if not (folder / name).is_file() or pooch.file_hash(folder / name) != checksum
    ]
    if faulty:
        raise InputError(
            f"{folder} exists, but {len(faulty)} of its {len(files)} files are missing or changed, "
            f"first {faulty[0]}. For a fresh copy, move the folder away and fetch again."
        )
