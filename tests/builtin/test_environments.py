import numpy as np
import pytest
from quantecon.markov import DiscreteDP

from phibench import InputError, environment
from phibench.engine.optimum.solution import optimum_of
from phibench.registry.catalogue import installed
from tests.model.values import optimal_values

CATALOGUE = [
    e.name for e in installed().entries("environment") if e.name not in ("file", "gymnasium")
]


@pytest.mark.parametrize("name", CATALOGUE)
def test_quantecon_agrees_on_the_optimal_values(name):
    mdp = environment(name)
    mdp = mdp.with_gamma(min(mdp.gamma, 0.99))  # it needs a discount
    pairs = np.flatnonzero(mdp.available)
    peer = DiscreteDP(
        mdp.r.flat[pairs], mdp.transitions[pairs], mdp.gamma, *np.divmod(pairs, mdp.shape[1])
    )
    np.testing.assert_allclose(
        optimum_of(mdp).value, peer.solve(max_iter=300).v, rtol=1e-10, atol=1e-12
    )


@pytest.mark.parametrize(
    ("name", "first_values", "digits"),
    [
        ("forest", [26.244, 29.484, 33.484], 9),
        ("teleport_grid", [22.0, 24.4, 22.0, 19.4, 17.5], 1),
        ("chain", [7.53779], 5),
        ("deep_sea", [round(0.99**9 - 0.1 * (1 - 0.99**10), 9)], 9),
    ],
)
def test_textbook_values(name, first_values, digits):
    assert (
        optimum_of(environment(name)).value[: len(first_values)].round(digits).tolist()
        == first_values
    )


@pytest.mark.parametrize(
    ("id", "gamma", "v_star", "delta"),
    [
        ("FrozenLake-v1", 0.9, 0.0688909048890, 1.68e-3),
        ("FrozenLake-v1", 0.99, 0.542025932000, 1.43e-2),
        ("FrozenLake8x8-v1", 0.9, 0.00641111426157, 3.32e-5),
        ("FrozenLake8x8-v1", 0.99, 0.414640361800, 9.75e-4),
        ("CliffWalking-v1", 0.9, -7.45813417167, 0.229),
        ("CliffWalking-v1", 0.99, -12.2478977001, 0.869),
        ("CliffWalkingSlippery-v1", 0.9, -9.93641727721, 1.09e-3),
        ("CliffWalkingSlippery-v1", 0.99, -46.3526721817, 9.00e-2),
        ("Taxi-v4", 0.9, -1.26332309904, 0.5),
        ("Taxi-v4", 0.99, 6.32746431492, 1.01),
    ],
)
def test_gymnasium(id, gamma, v_star, delta):
    mdp = environment("gymnasium", id=id, gamma=gamma)
    assert mdp.mu @ optimum_of(mdp).value == pytest.approx(v_star, rel=1e-11)
    assert float(f"{optimum_of(mdp).delta:.3g}") == delta
    assert not len(optimum_of(mdp).doubtful)


def test_gymnasium_takes_options():
    mdp = environment(
        "gymnasium",
        id="FrozenLake-v1",
        gamma=0.9,
        options={"is_slippery": False, "desc": ["SF", "HG"]},
    )
    assert mdp.mu @ optimum_of(mdp).value == pytest.approx(0.9)


def test_the_gambler():
    mdp = environment("gambler")
    assert (mdp.gamma, mdp.shape, np.flatnonzero(mdp.ends).tolist()) == (1, (101, 50), [0, 100])
    assert optimal_values(mdp)[[25, 50, 75]] == pytest.approx([0.16, 0.4, 0.64])


def test_the_cliff_is_gymnasium_s():
    mdp = environment("cliff")
    assert mdp.mu @ optimum_of(mdp).value == pytest.approx(-7.45813417167)


@pytest.mark.parametrize("branching", [1, 5, 70])
def test_garnet_has_exactly_its_branching(branching):
    assert (
        (environment("garnet", states=80, branching=branching).transitions > 0).sum(axis=1)
        == branching
    ).all()


@pytest.mark.parametrize("text", ["S.#\n.XG", "\n  s . #\r\n  . h g\r\n\r\n", ["SF#", "FHG"]])
def test_a_map_as_people_type_it(text):
    mdp = environment("grid_world", map=text, slip=0.3)
    assert mdp.grid.rows == ["S.#", ".XG"]
    right = mdp.actions.index("right")
    assert mdp.P[0, right] == pytest.approx([0.2, 0.7, 0.1, 0, 0])
    assert mdp.mu.tolist() == [1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("text", "words"),
    [("S.\n.", "row 2"), ("S?", "'\\?'"), ("##", "no cell"), ("S .\n. .\n.. ", "spaces")],
)
def test_bad_maps(text, words):
    with pytest.raises(InputError, match=words):
        environment("grid_world", map=text)
