import numpy as np
import pytest
from phibench_mirror_descent import adaptive, homotopic_pmd, npg_momentum, td_pmd

from phibench import environment, solve
from phibench.testing import check_algorithm, check_schedule


def test_conforms():
    check_algorithm(homotopic_pmd())
    check_algorithm(npg_momentum())
    check_algorithm(td_pmd())
    check_schedule(adaptive())


def test_the_homotopic_limit_is_uniform_where_npg_s_is_not():
    up_in_row_1_column_4 = 9, 0
    homotopic = solve("grid_world", homotopic_pmd(), steps=300).policy
    assert homotopic[up_in_row_1_column_4] == pytest.approx(0.5, abs=1e-9)
    assert solve("grid_world", "npg", gap=1e-16).policy[up_in_row_1_column_4] < 0.25


def test_momentum_multiplies_the_log_rate():
    trace = solve("bandit", npg_momentum(0.75), eta=0.1, steps=500)
    assert trace.log_rate[-1] == pytest.approx(-0.1 / (1 - 0.75))


def test_the_lagging_critic_ends_at_the_optimal_value():
    trace = solve("forest", td_pmd(), steps=500)
    assert trace.memory == pytest.approx([26.244, 29.484, 33.484])


def test_the_adaptive_step_contracts_at_rate_gamma():
    mdp = environment("garnet", states=30, gamma=0.9)
    trace = solve(mdp, "npg", schedule=adaptive(), steps=40)
    start = 10 ** trace.log10_sup_gap[0] + 1 / (1 - mdp.gamma)
    assert (trace.log10_sup_gap <= np.log10(start * mdp.gamma**trace.step)).all()
