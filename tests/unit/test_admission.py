import math

import pytest

from tactful.errors import OverloadedError
from tactful.v1.fluency_pb2 import Judgement
from tactful_services.runtime.admission import Admission, cost
from tactful_services.runtime.config import Config
from tactful_services.runtime.memo import Memo

TEXT = [80]


@pytest.fixture
def admission():
    """Of a model that does ten such texts a second."""
    made = Admission("test", Config())
    made.observe(1, 10 * cost(80))
    return made


def test_an_idle_service_takes_a_call_however_short_its_deadline(admission):
    admission.enter(TEXT * 1000, 0.001)
    assert admission.texts == 1000


def test_calls_are_taken_while_they_can_end_in_time(admission):
    with pytest.raises(OverloadedError, match="deadline"):
        for _ in range(100):
            admission.enter(TEXT, 2.05)
    assert admission.calls == 12
    admission.enter(TEXT, math.inf)
    for _ in range(2):
        admission.leave(TEXT)
    admission.enter(TEXT, 2.05)


def test_one_large_call_does_not_keep_small_ones_out(admission):
    admission.enter(TEXT * 1000, math.inf)
    admission.enter(TEXT, 0.5)
    assert admission.calls == 2


def test_the_cache_keeps_the_recently_used_within_its_size():
    memo = Memo(0.001)
    for number in range(100):
        memo.put(bytes([number]), Judgement(fluency=number))
        assert memo.get(bytes([0])).fluency == 0
    assert [number for number in range(100) if memo.get(bytes([number]))] == [0, 97, 98, 99]
