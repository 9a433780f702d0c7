import multiprocessing
import threading

import pytest

from stylecontent_plugins.algorithms.threads import thread_map


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setenv("STYLECONTENT_THREADS", "2")


def nested_sums():
    assert thread_map(lambda n: sum(thread_map(abs, range(-n, 0))), range(5)) == [0, 1, 3, 6, 10]


def test_calls_share_their_threads():
    used = [thread_map(lambda _: threading.current_thread(), range(4)) for _ in range(5)]
    assert len(set().union(*used)) <= 2 and threading.current_thread() not in used[0]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_nested_calls_finish_in_a_process_forked_from_one_with_threads():
    assert thread_map(abs, [-1, -2]) == [1, 2]
    child = multiprocessing.get_context("fork").Process(target=nested_sums)
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0
