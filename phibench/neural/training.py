"""One training run, from the first step to the evaluation of the last policy."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import numpy as np

from phibench.model.methods.phi import Phi
from phibench.model.networks.network import NeuralPolicy
from phibench.model.networks.trainer import Trainer
from phibench.model.runs.outcome import Outcome
from phibench.model.runs.stop import Status
from phibench.neural.off_policy import OffPolicy
from phibench.neural.on_policy import OnPolicy
from phibench.neural.rollout import Collector, episode_return
from phibench.neural.task import Task

EVALUATION_EPISODES = 10
MOST_RECORDED = 500
COLUMNS = "step", "episode_return", "kl", "clipped_share"  # of every trace; an agent may add more
Progress = tuple[dict[str, float], NeuralPolicy]


def updates(
    task: Task, trainer: Trainer, phi: Phi | None, eta: float, steps: int, seed: int
) -> Iterator[Progress]:
    """Train for exactly `steps` steps of the environment, reporting after each update."""
    assert trainer.gamma is not None
    phi = phi and phi.frozen()  # or each update would examine it anew
    count = max(round(steps / trainer.batch), 1)
    horizon = steps // (count * trainer.envs)
    if not horizon:
        count, horizon = steps // trainer.envs, 1
    rng = np.random.default_rng(seed)
    with closing(
        Collector(task.make, task.spaces(), trainer.envs, trainer.gamma, rng)
    ) as collector:
        new_agent = trainer.agent or (OffPolicy if trainer.replay else OnPolicy)
        agent = new_agent(trainer, phi, eta, collector)
        collector.warm_up(agent.parameters, steps - count * horizon * trainer.envs)
        for update in range(count):
            policy = collector.policy(agent.parameters)
            figures = agent.learn(collector.collect(policy, horizon), policy, update / count)
            row = {"step": collector.steps, "episode_return": collector.episode_return, **figures}
            yield row, collector.policy(agent.parameters)


def train(
    task: Task, trainer: Trainer, phi: Phi | None, eta: float, steps: int, seed: int
) -> Outcome:
    began, rows, status, message = time.perf_counter(), [], Status.MAX_STEPS, ""
    with np.errstate(all="ignore"):
        for row, policy in updates(task, trainer, phi, eta, steps, seed):
            rows.append(row)
            arrays = [np.array(row.get("kl", 0.0)), *policy.to_arrays().values()]
            if not all(np.isfinite(array).all() for array in arrays):
                status = Status.NONFINITE
                message = (
                    f"Training diverged at step {row['step']:,}. Try a smaller η or learning_rate."
                )
                break
    seconds, mean_return = time.perf_counter() - began, np.nan
    if status == Status.MAX_STEPS:
        with task.make() as env:
            # The same episodes for every method and seed, and none that training has seen.
            returns = [episode_return(env, policy, 2**31 + n) for n in range(EVALUATION_EPISODES)]
        mean_return = float(np.mean(returns))
    kept = rows[:: -(len(rows) // MOST_RECORDED + 1)][::-1]
    columns = dict.fromkeys([*COLUMNS, *(name for row in kept for name in row)])
    return Outcome(
        status=status,
        message=message,
        summary={"steps": rows[-1]["step"], "mean_return": mean_return, "seconds": seconds},
        trace={name: np.array([row.get(name, np.nan) for row in kept]) for name in columns},
        arrays=policy.to_arrays(),
        details={"spaces": vars(policy.spaces)},
        checks=[],
    )


def seconds_per_step(
    task: Task, trainer: Trainer, phi: Phi | None, eta: float, steps: int
) -> float:
    """Measured over a few updates, after the first has compiled."""
    with np.errstate(all="ignore"):
        progress = islice(updates(task, trainer, phi, eta, max(steps, 4 * trainer.batch), 0), 3)
        marks = [(time.perf_counter(), row["step"]) for row, _ in progress]
    return (marks[-1][0] - marks[0][0]) / (marks[-1][1] - marks[0][1])
