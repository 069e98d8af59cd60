import pytest

from tactful_gateway.scoring.formulas import mean_scores, raw_scores, scores


def test_the_russe_calibration():
    found = scores(toxicity=0.2, cosine=0.8, source_fluency=0.9, output_fluency=0.7)
    assert (found.sta, found.sim, found.fl) == pytest.approx((0.82, 0.7, 0.77))
    assert found.j == pytest.approx(0.82 * 0.7 * 0.77)


def test_scores_are_clipped_and_a_gain_in_fluency_earns_nothing():
    worst, best = scores(1, 0.1, 1, 0), scores(0, 1.0000001, 0.1, 0.9)
    assert (worst.sta, worst.sim, worst.fl, worst.j) == (0.1, 0, 0, 0)
    assert (best.sta, best.sim, best.fl, best.j) == (1, 1, 1, 1)


def test_the_mean_j_is_the_mean_of_the_products():
    assert mean_scores([scores(1, 0.1, 1, 0), scores(0, 1, 1, 1)]).j == 0.5
    assert mean_scores([]) is None


def test_raw_scores():
    found = raw_scores(toxicity=0.2, cosine=0.8, fluency_change=-0.25)
    assert (found.raw_sta, found.raw_sim, found.raw_fl, found.raw_j) == pytest.approx((0.8, 0.8, 0.75, 0.48))
    assert not mean_scores([scores(0, 1, 1, 1)]).HasField("raw_j")
