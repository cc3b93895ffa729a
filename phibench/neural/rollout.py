"""Stepping environments side by side, with running statistics of what they return."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from phibench.model.arrays import Bools, Floats
from phibench.model.networks.network import NeuralPolicy, Spaces

RECENT_EPISODES = 20
LONGEST_EPISODE = 10_000  # when evaluating in an environment that has no time limit
REWARD_CLIP = 10.0


class Rollout(NamedTuple):
    """Each has shape (steps, envs, ...). Observations are encoded, but not yet normalised."""

    observations: Floats
    actions: Any
    rewards: Floats
    successors: Floats  # before any reset
    terminated: Bools
    ended: Bools  # terminated, or cut off by a time limit


class Moments:
    """A running mean and standard deviation."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.count, self.mean, self._variance = 1e-4, np.zeros(shape), np.ones(shape)

    @property
    def std(self) -> Floats:
        return np.sqrt(self._variance + 1e-8)

    def add(self, samples: Floats) -> None:
        samples = samples.reshape(-1, *self.mean.shape)
        self.count += len(samples)
        share, shift = len(samples) / self.count, samples.mean(axis=0) - self.mean
        self.mean = self.mean + share * shift
        self._variance = (1 - share) * (self._variance + share * shift**2) + share * samples.var(
            axis=0
        )


class Collector:
    def __init__(
        self,
        make: Callable[[], Any],
        spaces: Spaces,
        count: int,
        gamma: float,
        rng: np.random.Generator,
    ) -> None:
        self.spaces, self.gamma, self.rng, self.steps = spaces, gamma, rng, 0
        self.observed, self._returned = Moments((spaces.inputs,)), Moments(())
        self._envs = [make() for _ in range(count)]
        starts = (env.reset(seed=int(rng.integers(2**31)))[0] for env in self._envs)
        self._current = np.array([spaces.encode(start) for start in starts], float)
        self._discounted, self._total = np.zeros(count), np.zeros(count)
        self._recent: deque[float] = deque(maxlen=RECENT_EPISODES)

    @property
    def episode_return(self) -> float:
        """The mean over the latest episodes."""
        return float(np.mean(self._recent)) if self._recent else np.nan

    def policy(self, parameters: dict[str, Any]) -> NeuralPolicy:
        """With the statistics as they are now, and as they stay for it."""
        moments = self.observed.mean, self.observed.std
        return NeuralPolicy(self.spaces, parameters["actor"], parameters["log_std"], *moments)

    def scaled(self, rewards: Floats) -> Floats:
        """In units of the discounted return's standard deviation."""
        return np.clip(rewards / self._returned.std, -REWARD_CLIP, REWARD_CLIP)

    def warm_up(self, parameters: dict[str, Any], steps: int) -> None:
        """Take exactly this many steps, for the statistics alone."""
        rounds, rest = divmod(steps, len(self._envs))
        for horizon, envs in ((rounds, len(self._envs)), (1, rest)):
            if horizon and envs:
                self.collect(self.policy(parameters), horizon, envs)

    def collect(self, policy: NeuralPolicy, horizon: int, envs: int | None = None) -> Rollout:
        active, encode = self._envs[:envs], self.spaces.encode
        current, shape = self._current[:envs], (horizon, len(active))
        observations, successors = np.empty((2, *shape, self.spaces.inputs))
        rewards, (terminated, ended), actions = np.empty(shape), np.zeros((2, *shape), bool), []
        for t in range(horizon):
            observations[t] = current
            actions.append(policy.sample(policy.normalised(current), self.rng))
            for i, action in enumerate(self.spaces.decode(actions[-1])):
                observation, rewards[t, i], is_terminal, is_cut_off, _ = active[i].step(action)
                successors[t, i] = current[i] = encode(observation)
                if is_terminal or is_cut_off:
                    terminated[t, i], ended[t, i] = is_terminal, True
                    current[i] = encode(active[i].reset()[0])
        self.steps += rewards.size
        self.observed.add(observations)
        self._account(rewards, ended)
        return Rollout(observations, np.array(actions), rewards, successors, terminated, ended)

    def close(self) -> None:
        for env in self._envs:
            env.close()

    def _account(self, rewards: Floats, ended: Bools) -> None:
        discounted, total = self._discounted[: rewards.shape[1]], self._total[: rewards.shape[1]]
        returns = np.empty_like(rewards)
        for t, any_ended in enumerate(map(any, ended.tolist())):
            returns[t] = discounted[:] = self.gamma * discounted + rewards[t]
            total += rewards[t]
            if any_ended:
                self._recent.extend(total[ended[t]])
                discounted[ended[t]] = total[ended[t]] = 0.0
        self._returned.add(returns)


def episode_return(env: Any, policy: NeuralPolicy, seed: int) -> float:
    """The plain sum of one episode's rewards, under the likeliest actions."""
    observation, total = env.reset(seed=seed)[0], 0.0
    for _ in range(env.spec.max_episode_steps or LONGEST_EPISODE):
        observation, reward, terminated, truncated, _ = env.step(policy(observation))
        total += float(reward)
        if terminated or truncated:
            break
    return total
