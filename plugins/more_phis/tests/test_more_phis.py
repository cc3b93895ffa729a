import numpy as np
import pytest
from phibench_more_phis import algebraic, softplus, tempered_exp

from phibench.testing import check_phi


@pytest.mark.parametrize("phi", [softplus(), algebraic(), *map(tempered_exp, (0.5, 1, 1.5))])
def test_conforms(phi):
    check_phi(phi)


def test_logs_survive_where_the_functions_do_not():
    assert softplus().log(-1000.0) == -1000
    assert algebraic().log(-1e12) == pytest.approx(-np.log(2e12))
