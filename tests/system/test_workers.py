"""Sharing jobs between workers and the process that started them."""

import os
from operator import call

from gamebook.support.workers import shared


def test_a_caller_that_joins_in_begins_at_the_last_job_and_skips_those_taken_out():
    jobs = dict.fromkeys("abcd", os.getpid)
    answers = shared(call, jobs, 0, joins_in=True)
    assert next(answers) == ("d", os.getpid())
    del jobs["b"]
    assert [key for key, _ in answers] == ["c", "a"]


def test_every_job_is_done_once_by_a_worker_or_the_caller():
    jobs = dict.fromkeys(range(3), os.getpid)
    answers = list(shared(call, jobs, 1, joins_in=True))
    assert sorted(key for key, _ in answers) == [0, 1, 2]
