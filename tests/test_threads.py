import threading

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
