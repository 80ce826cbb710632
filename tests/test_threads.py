import threading
import time

import pytest

from fastaspect._utils.threads import Workers


def test_results_are_added_in_order_while_a_slow_shard_holds_no_thread_up():
    others_done, added = threading.Event(), []

    def work(shard):
        if shard == 0:
            assert others_done.wait(60)
        if shard == 9:
            others_done.set()
        return shard

    with Workers(2) as workers:
        workers.add_up(work, range(10), added.append)
    assert added == list(range(10))


@pytest.mark.parametrize("n_jobs", [1, 4])
def test_nothing_is_added_after_a_failure(n_jobs):
    added = []
    with pytest.raises(ZeroDivisionError), Workers(n_jobs) as workers:
        workers.add_up(int, range(-3, 50), lambda shard: added.append(6 // shard))
    assert added == [-2, -3, -6]


@pytest.mark.parametrize("idle", [None, lambda: time.sleep(0)])
def test_many_short_steps_keep_their_order_and_leave_no_thread(idle):
    before = threading.active_count()
    with Workers(3, idle) as workers:
        steps = [workers.map(str, range(size)) for size in range(40)]
    assert steps == [list(map(str, range(size))) for size in range(40)]
    assert threading.active_count() == before


def test_the_earliest_shards_failure_is_raised_though_a_later_one_fails_first():
    later_failed = threading.Event()

    def fail(shard):
        if shard == 0:
            assert later_failed.wait(60)
        later_failed.set()
        raise KeyError(shard)

    with pytest.raises(KeyError, match="0"), Workers(2) as workers:
        workers.map(fail, range(2))
