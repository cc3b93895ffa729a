import numpy as np
import pytest
from phibench_inventory import inventory

from phibench import solve
from phibench.testing import check_environment


def test_conforms():
    check_environment(inventory)
    check_environment(inventory, capacity=1, demand=0.5)


def test_one_unit_in_stock_sells_unless_demand_is_zero():
    mdp = inventory(capacity=1, demand=2)
    assert mdp.P[1, 0] == pytest.approx([1 - np.exp(-2), np.exp(-2)])
    assert mdp.r[1, 0] == pytest.approx(8 * (1 - np.exp(-2)) - 1)


def test_the_optimal_policy_orders_up_to_one_level_or_not_at_all():
    orders = solve(inventory(), "npg", gap=1e-12).policy.argmax(axis=1)
    ordering = np.flatnonzero(orders)
    assert ordering.tolist() == list(range(len(ordering)))
    assert len(set(ordering + orders[ordering])) == 1
