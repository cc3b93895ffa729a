import numpy as np

from phibench.analysis.profile import profiles_of
from phibench.kinds import TABULAR
from tests.simulated import results_of, to_target, under_noise


def test_the_profile_is_the_share_of_problems_within_each_factor():
    results = results_of(
        to_target("a", [10, 10, 80]),
        to_target("b", [10, 30, 40]),
        to_target("only here", [1, 1, 1]),
        to_target("a", [None] * 5, experiment="b", mdp="the same"),
        to_target("b", [7] * 5, experiment="b", mdp="the same"),
    )
    (profile,) = profiles_of(TABULAR.cases(results))
    shares = {
        method: [profile.share(method, np.log10(factor)) for factor in (1, 2, 3, np.inf)]
        for method in profile.ranking
    }
    assert shares == {"b": [0.75, 0.75, 1, 1], "a": [0.5, 0.75, 0.75, 0.75]}


def test_under_noise_a_profile_does_not_reward_gambling():
    levels = [f"gaussian(sigma={sigma})" for sigma in (1, 2, 3)]
    gaps = {"gambler": [-99.0] * 9 + [-0.5], "steady": [-3.0] * 10}
    runs = (under_noise(method, own, noise=at) for at in levels for method, own in gaps.items())
    (profile,) = profiles_of(TABULAR.cases(results_of(*runs)))
    assert (profile.problems, profile.share("steady", 0), profile.share("gambler", 1)) == (3, 1, 0)
