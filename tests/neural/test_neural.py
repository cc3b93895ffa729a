from pathlib import Path

import gymnasium
import jax
import numpy as np
import pytest
from scipy.optimize import root
from scipy.special import log_softmax, softmax

import phibench
from phibench import InputError, environment, solve
from phibench.builtin.trainers import ppo
from phibench.neural.fitting import Learner
from phibench.neural.losses import log_phi_of, phi_loss
from phibench.neural.networks import log_probability
from phibench.neural.on_policy import generalised_advantage
from phibench.neural.rollout import Moments, Rollout
from phibench.registry.catalogue import installed
from tests.suites import run, suite


@pytest.mark.parametrize("name", ["exp", "sigmoid", "poly"])
def test_minimising_the_loss_on_a_table_is_the_phi_update(name):
    mdp, eta, rng = environment("random", states=4, actions=3), 0.4, np.random.default_rng(0)
    phi, logits = installed().find("phi", name).build({}), rng.standard_normal(mdp.shape)
    policy = softmax(logits, axis=1)
    value = np.linalg.solve(
        np.eye(4) - mdp.gamma * np.einsum("sa,sat->st", policy, mdp.P), (policy * mdp.r).sum(axis=1)
    )
    log_phi, clipped = log_phi_of(
        phi, eta, (mdp.r + mdp.gamma * mdp.P @ value - value[:, None]).ravel()
    )
    state, action = np.divmod(np.arange(12), 3)

    def loss(table):
        actor = {"actor": [(table.reshape(4, 3), 0.0)]}
        log_ratio = (
            log_probability(actor, np.eye(4)[state], action) - log_softmax(logits, axis=1).ravel()
        )
        return policy.ravel() @ phi_loss(log_ratio, log_phi)

    with jax.enable_x64():
        best = root(jax.jit(jax.grad(loss)), logits.ravel(), method="lm", tol=1e-14).x
        assert loss(best) < loss(logits.ravel())
    expected = solve(mdp, phi, eta, steps=1, initial_policy=policy).policy
    np.testing.assert_allclose(softmax(best.reshape(4, 3), axis=1), expected, atol=1e-8)
    assert clipped == 0


def test_advantages_are_clipped_into_the_domain():
    log_phi, share = log_phi_of(
        installed().find("phi", "poly").build({}), 1, np.array([-3, 0, 0.1, 3])
    )
    assert share == 0.5
    assert log_phi == pytest.approx(2 * np.log([0.01, 1, 1.2, 1.99]))


def test_ppo_s_loss_gains_nothing_beyond_its_clip():
    ratio, advantage = np.array([0.5, 1.1, 2, 0.5, 2]), np.array([1, 1, 1, -1, -1])
    found = ppo(clip=0.2).loss(np.log(ratio), advantage)
    np.testing.assert_allclose(found, [-0.5, -1.1, -1.2, 0.8, 2], rtol=1e-6)


def test_ppo_s_update_stops_at_its_clip():
    """One state, and two actions of which the first is better. Unclipped, it would take all."""
    parameters = {"actor": [(np.zeros((1, 2), "f4"), np.zeros(2, "f4"))]}
    learner = Learner(parameters, ppo(clip=0.2, learning_rate=2e-3, epochs=500), None, 1)
    inputs, actions = np.ones((2, 1), "f4"), np.array([0, 1])
    learner.update(inputs, actions, np.array([1.0, -1]), None, 0, np.random.default_rng(0))
    policy = np.exp(log_probability(learner.parameters, inputs, actions))
    assert 0.5 * 1.2 < policy[0] < 0.63


def test_gae_bootstraps_at_a_time_limit_and_not_at_a_termination():
    ones, ended = np.ones((3, 2)), np.array([[False, False], [True, True], [False, False]])
    rollout = Rollout(None, None, ones, None, ended & [True, False], ended)
    advantage = generalised_advantage(rollout, 0 * ones, 10 * ones, gamma=0.5, gae_lambda=1)
    assert advantage.tolist() == [[6.5, 9], [1, 6], [6, 6]]


def test_running_moments():
    samples, moments = np.random.default_rng(0).normal(3, 2, (1000, 2)), Moments((2,))
    for part in np.split(samples, [10, 500]):
        moments.add(part)
    np.testing.assert_allclose(
        [moments.mean, moments.std], [samples.mean(axis=0), samples.std(axis=0)], rtol=1e-5
    )


def neural(id, steps, *methods, **keys):
    env = {"name": "gymnasium", "id": id}
    return suite(
        **{"kind": "neural", "env": env, "stop": {"steps": steps}, "methods": list(methods)} | keys
    )


def test_on_policy_and_ppo_learn_and_the_stored_policy_acts(write):
    tables = neural(
        "CartPole-v1",
        50_001,
        {"algorithm": "on_policy", "expression": "2 + arctan(k*t)", "k": 2, "epochs": 8},
        {"algorithm": "ppo"},
    )
    runs = run(tables, report=True)[0].runs
    assert runs.steps.tolist() == [50_001] * 2
    assert (runs.mean_return > 150).all()
    assert (runs.phi_k[0], runs.algorithm_epochs[0]) == (2, 8)
    assert {"a_returns", "a_final", "a_updates"} == {
        path.stem for path in Path("out/figures").iterdir()
    }
    assert run(tables)[1] == 0
    act, env = phibench.load("out").policy(runs.run_id[0]), gymnasium.make("CartPole-v1")
    observation, _ = env.reset(seed=0)
    for _ in range(100):
        observation, _, fell, _, _ = env.step(act(observation))
        assert not fell


def test_off_policy_learns_pendulum(write):
    results, _ = run(neural("Pendulum-v1", 20_000, {"algorithm": "off_policy", "phi": "exp"}))
    assert results.runs.mean_return[0] > -400


@pytest.mark.parametrize(
    ("id", "algorithm"), [("InvertedPendulum-v5", "on_policy"), ("FrozenLake-v1", "off_policy")]
)
def test_a_seed_decides_the_run(id, algorithm, write):
    tables = neural(id, 1000, {"algorithm": algorithm, "phi": "poly", "batch": 256}, seeds=2)
    first, second = (run(tables, force=True)[0] for _ in range(2))
    assert first.traces.equals(second.traces)
    assert first.traces.groupby("run_id").kl.last().nunique() == 2
    assert first.traces.clipped_share.max() > 0


def test_a_plugin_adds_a_loss_or_a_whole_agent(write):
    plugin = write(
        "kit.py",
        """
        from phibench import Trainer, hookimpl
        from phibench.neural.networks import new_actor

        class AlwaysLeft:
            def __init__(self, trainer, phi, eta, collector):
                self.parameters = new_actor(collector.rng, collector.spaces, trainer.hidden)

            def learn(self, rollout, policy, progress):
                self.parameters["actor"][-1][1][0] = 99
                return {"share_left": (rollout.actions == 0).mean()}

        @hookimpl
        def phibench_algorithms():
            flat = Trainer(takes_phi=False, loss=lambda log_ratio, advantage: 0 * log_ratio)
            left = Trainer(takes_phi=False, agent=AlwaysLeft)
            return {"flat": lambda: flat, "left": lambda: left}
        """,
    )
    tables = neural("CartPole-v1", 4096, {"algorithm": ["flat", "left"]}, plugins=[plugin])
    results, _ = run(tables, report=True)
    flat, left = map(results.trace, results.runs.run_id)
    assert flat["kl"].tolist() == [0, 0]
    assert left["share_left"][-1] == 1
    assert results.runs.mean_return[1] < 12


def test_divergence_is_nonfinite_and_keeps_its_curve(write):
    results, _ = run(
        neural("Pendulum-v1", 5000, {"algorithm": "on_policy", "phi": "exp", "learning_rate": 1e6}),
        report=True,
    )
    assert results.runs.status[0] == "nonfinite"
    assert len(results.traces)


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        (neural("Nowhere-v0", 1000, {"algorithm": "ppo"}), "cannot make Nowhere-v0"),
        (neural("Blackjack-v1", 1000, {"algorithm": "ppo"}), "Tuple observation space"),
        (neural("CartPole-v1", 1000, {"algorithm": "on_policy"}), "needs a ϕ"),
        (neural("CartPole-v1", 1000, {"algorithm": "ppo", "phi": "exp"}), "takes no ϕ"),
        (neural("CartPole-v1", 1000, {"algorithm": "npg"}), "on_policy"),
        (neural("CartPole-v1", 1000, {"algorithm": "ppo", "epochs": 0}), "epochs must be"),
        (neural("CartPole-v1", 1000, {"algorithm": "ppo"}, stop={"gap": 1e-3}), "no gap"),
    ],
)
def test_refusals(tables, words, write):
    with pytest.raises(InputError, match=words):
        run(tables)


def test_a_missing_extra_names_the_command(write, monkeypatch):
    monkeypatch.setattr("phibench.neural.job.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install ".\[neural\]"'):
        run(neural("CartPole-v1", 1000, {"algorithm": "ppo"}))
