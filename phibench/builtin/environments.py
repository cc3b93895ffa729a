"""The built-in environments, by name."""

from collections.abc import Callable

from phibench.builtin.chains import chain, deep_sea, forest, gambler, river_swim
from phibench.builtin.file import file
from phibench.builtin.grids import cliff, four_rooms, grid_world, teleport_grid
from phibench.builtin.gym import gymnasium
from phibench.builtin.synthetic import bandit, garnet, random
from phibench.hookspecs import hookimpl
from phibench.model.mdps.mdp import MDP


@hookimpl
def phibench_environments() -> dict[str, Callable[..., MDP]]:
    factories: list[Callable[..., MDP]] = [random, garnet, bandit, file, gymnasium]
    factories += [chain, river_swim, forest, deep_sea, gambler]
    factories += [grid_world, four_rooms, cliff, teleport_grid]
    return {factory.__name__: factory for factory in factories}
