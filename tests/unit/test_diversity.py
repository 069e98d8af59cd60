import math

import pytest

from tactful_gateway.evaluation.diversity import diversity


def test_the_statistics_of_a_small_text():
    figures = diversity(["a b a b", "..."])
    assert (figures["dist_1"], figures["dist_2"], figures["dist_4"], figures["ttr"]) == (0.5, 0.5, 0.25, 0.5)
    assert figures["ent_1"] == pytest.approx(math.log(2), abs=1e-4)
    assert figures["cttr"] == pytest.approx(2 / math.sqrt(8), abs=1e-4)
