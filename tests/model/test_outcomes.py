"""Tables P[s][a], and the environments that hold them."""

import gzip
import json
import random

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from gymnasium.envs.registration import EnvSpec

from phibench import MDP, InputError, environment
from tests.model.values import optimal_values

# At γ = 0.5, state 1 takes 4 and stops, and state 0 has 1 + (V₀ + 4)/4.
TABLE = {
    0: {0: [(0.5, 0, 1, False), (0.5, 1, 1, False)], 1: [(1.0, 0, 0, False)]},
    1: {0: [(1.0, 0, 4, True)], 1: [(1.0, 1, 1, False)]},
}
VALUES = [8 / 3, 4, 0]
LISTS = [[TABLE[s][a] for a in TABLE[s]] for s in TABLE]


def relabelled(state, action=int):
    return {
        state(s): {
            action(a): [(p, state(to), r, done) for p, to, r, done in outcomes]
            for a, outcomes in choices.items()
        }
        for s, choices in TABLE.items()
    }


TABLES = {
    "dict": TABLE,
    "backwards": dict(reversed(TABLE.items())),
    "lists": LISTS,
    "object array": np.array(LISTS, object),
    "padded array": np.array([[[*o, (0, 0, 0, 0)][:2] for o in row] for row in LISTS], float),
    "NumPy's integers": relabelled(np.int64, np.int64),
    "tuples": relabelled(lambda s: (s, np.int64(0))),
    "states called P and R": relabelled("PR".__getitem__, "xy".__getitem__),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table(name):
    assert optimal_values(MDP(TABLES[name], gamma=0.5)) == pytest.approx(VALUES)


@pytest.mark.parametrize(
    "document",
    [
        TABLE,
        LISTS,
        {"P": TABLE},
        {str((s, 0)): v for (s, _), v in relabelled(lambda s: (s, 0)).items()},
    ],
)
def test_json(document, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps(document))
    (tmp_path / "m.json.gz").write_bytes(gzip.compress(json.dumps(document).encode()))
    for path in tmp_path.iterdir():
        assert optimal_values(environment("file", path=path, gamma=0.5)) == pytest.approx(VALUES)


def test_mu_and_labels_need_not_mention_the_added_end(tmp_path):
    mdp = MDP(TABLE, gamma=0.5, mu=[0, 1], states=["a", "b"])
    assert (mdp.mu.tolist(), mdp.states) == ([0, 1, 0], ["a", "b", "(end)"])
    assert mdp.with_mu({"a": 1}).mu.tolist() == [1, 0, 0]
    with pytest.raises(InputError, match="mu names c"):
        mdp.with_mu({"c": 1})
    (tmp_path / "m.json").write_text(json.dumps({"P": TABLE, "gamma": 0.5, "isd": [0, 1], "nS": 2}))
    loaded = MDP.load(tmp_path / "m.json")
    assert (loaded.digest, loaded.notes) == (mdp.digest, ["Ignored these keys: nS."])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"0": {"0": [[1, 0]]}}', r"P\['0'\]\['0'\] holds \[1, 0\]"),
        ('{"0": {"0": [[1, 0, 1, "false"]]}}', "reward, done"),
        ('{"0": {"0": [[0.5, 0, 1, false]]}}', "sum to 0.5"),
        ('{"0": {}, "0": {}}', "key '0' twice"),
        ('{"0": ', "not valid JSON.*line 1"),
        pytest.param(f"[[[[1, 0, {10**400}]]]]", "too large", id="huge"),
        ("[]", "no outcomes"),
        ("3", "P is 3"),
        pytest.param("[" * 100_000, "nested more than 32", id="deep"),
    ],
)
def test_bad_json(text, words, tmp_path):
    (tmp_path / "m.json").write_text(text)
    with pytest.raises(InputError, match=words):
        MDP.load(tmp_path / "m.json", 0.5)


class Toy(gymnasium.Env):
    observation_space, action_space = spaces.Discrete(2), spaces.Discrete(2)

    def __init__(self, **attributes):
        vars(self).update(attributes)


def test_an_environment_starts_from_isd():
    mdp = MDP(Toy(P=TABLE, isd=[0, 1]), gamma=0.5)
    assert (mdp.mu.tolist(), mdp.states, mdp.notes) == ([0, 1, 0], [0, 1, "end"], [])
    assert "μ is uniform" in MDP(Toy(P=TABLE), gamma=0.5).notes[0]


def test_a_table_on_a_wrapper():
    wrapper = wrappers.NormalizeReward(Toy())
    wrapper.P = TABLE
    mdp = MDP(wrappers.TimeLimit(wrapper, 50), gamma=0.5)
    assert optimal_values(mdp) == pytest.approx(VALUES)
    assert "time limit of 50 steps is not modelled" in mdp.notes[-1]


def test_an_array_of_probabilities():
    forest = environment("forest")
    assert MDP(Toy(P=forest.P, R=forest.r), gamma=0.9).digest == forest.digest
    with pytest.raises(InputError, match="Give it rewards R"):
        MDP(Toy(P=forest.P), gamma=0.9)


def test_spaces_that_do_not_start_at_0():
    shifted = spaces.Discrete(2, start=1)
    table = relabelled(lambda s: s + 1, lambda a: a + 1)
    mdp = MDP(Toy(P=table, observation_space=shifted, action_space=shifted), gamma=0.5)
    assert (mdp.states, mdp.actions) == ([1, 2, "end"], [1, 2])
    assert optimal_values(mdp) == pytest.approx(VALUES)
    assert MDP(Toy(P=LISTS, action_space=shifted), gamma=0.5).actions == [1, 2]
    with pytest.raises(InputError, match="states start at 1"):
        MDP(Toy(P=LISTS, observation_space=shifted), gamma=0.5)


def test_wrappers_that_change_rewards_are_honoured_from_the_inside_out():
    env = wrappers.TransformReward(wrappers.ClipReward(Toy(P=TABLE), 0, 2), lambda r: 10 * r - 1)
    assert MDP(env, gamma=0.5).r.tolist() == [[9, -1], [19, 9], [0, -np.inf]]


class Shaped(gymnasium.RewardWrapper):
    def reward(self, reward):
        return reward + self.unwrapped.s


class Restarted(gymnasium.Wrapper):
    def reset(self, **options):
        return 1, {}


@pytest.mark.parametrize(
    "wrap",
    [Shaped, Restarted, wrappers.NormalizeReward, lambda env: wrappers.StickyAction(env, 0.5)],
)
def test_other_wrappers_are_refused_by_name(wrap):
    env = wrap(Toy(P=TABLE))
    with pytest.raises(InputError, match=f"wrapper {type(env).__name__} may change"):
        MDP(env, gamma=0.5)


def test_a_random_map_follows_from_the_seed():
    def lake(seed, name):
        options = {"map_name": name}
        return environment("gymnasium", id="FrozenLake-v1", gamma=0.9, options=options, seed=seed)

    assert lake(1, None).digest == lake(1, "random").digest != lake(2, None).digest


def test_a_random_environment_follows_from_the_seed_or_is_refused(monkeypatch):
    def drawn(draw, seed=0):
        spec = EnvSpec("Drawn-v0", lambda: Toy(P={0: {0: [(1, 0, draw(), False)]}}))
        monkeypatch.setitem(gymnasium.registry, spec.id, spec)
        return environment("gymnasium", id=spec.id, gamma=0.5, seed=seed).digest

    assert drawn(random.random) == drawn(random.random) != drawn(random.random, seed=1)
    with pytest.raises(InputError, match="another model each time"):
        drawn(np.random.default_rng(0).random)


@pytest.mark.parametrize(
    ("id", "value"),
    [
        ("FrozenLake-v1", 14 / 17),
        ("Taxi-v4", 7.93),
        ("CliffWalking-v1", -13),
        ("CliffWalkingSlippery-v1", -64.70917591),
    ],
)
def test_without_a_discount(id, value):
    env = gymnasium.make(id)
    table, start = env.unwrapped.P, env.unwrapped.initial_state_distrib
    for mdp in (MDP(env, gamma=1), MDP(table, gamma=1, mu=start)):
        assert mdp.mu @ optimal_values(mdp, 1500) == pytest.approx(value, rel=1e-9)
