"""The on-policy trainer: a rollout, GAE, then the loss on that rollout alone."""

from phibench.model.arrays import Floats
from phibench.model.methods.phi import Phi
from phibench.model.networks.network import NeuralPolicy, forward
from phibench.model.networks.trainer import Trainer
from phibench.neural.fitting import Learner
from phibench.neural.networks import Parameters, new_actor, perceptron
from phibench.neural.rollout import Collector, Rollout


class OnPolicy:
    def __init__(self, trainer: Trainer, phi: Phi | None, eta: float, collector: Collector) -> None:
        self._trainer, self._collector = trainer, collector
        rng, spaces = collector.rng, collector.spaces
        critic = perceptron(rng, [spaces.inputs, *trainer.hidden, 1], 1.0)
        parameters = new_actor(rng, spaces, trainer.hidden) | {"critic": critic}
        self._learner = Learner(parameters, trainer, phi, eta)

    @property
    def parameters(self) -> Parameters:
        return self._learner.parameters

    def learn(self, rollout: Rollout, policy: NeuralPolicy, progress: float) -> dict[str, float]:
        collector, critic = self._collector, self.parameters["critic"]
        count = rollout.rewards.size
        inputs = policy.normalised(rollout.observations).reshape(count, -1)
        following = policy.normalised(rollout.successors).reshape(count, -1)
        value, next_value = (
            forward(critic, x).reshape(rollout.rewards.shape) for x in (inputs, following)
        )
        rollout = rollout._replace(rewards=collector.scaled(rollout.rewards))
        advantage = generalised_advantage(
            rollout, value, next_value, collector.gamma, self._trainer.gae_lambda
        )
        actions = rollout.actions.reshape(count, *rollout.actions.shape[2:])
        returns = (advantage + value).ravel()
        return self._learner.update(
            inputs, actions, advantage.ravel(), returns, progress, collector.rng
        )


def generalised_advantage(
    rollout: Rollout, value: Floats, next_value: Floats, gamma: float, gae_lambda: float
) -> Floats:
    """GAE (Schulman et al. 2016). It bootstraps at a time limit, and not at a termination."""
    advantage = rollout.rewards + gamma * next_value * ~rollout.terminated - value
    carried = gamma * gae_lambda * ~rollout.ended
    for t in reversed(range(len(advantage) - 1)):
        advantage[t] += carried[t] * advantage[t + 1]
    return advantage
