"""The loop's memory for one run."""

import numpy as np

from phibench.engine.linear.solver import dynamics_of
from phibench.engine.loop.differences import new_differences, new_nodes
from phibench.engine.loop.extrapolate import empty_history
from phibench.engine.loop.leap import FIRST_TRIAL
from phibench.engine.loop.record import MOST_EXTRA_ROWS, MOST_MARKS
from phibench.engine.loop.workspace import (
    Cursor,
    Direct,
    Evaluation,
    Leap,
    Logits,
    Policy,
    Problem,
    Run,
    Tape,
    Update,
)
from phibench.engine.native.callback import Callback
from phibench.engine.native.lanes import padded, whole_vectors
from phibench.engine.native.reference import new_record
from phibench.engine.optimum.solution import optimum_of
from phibench.engine.rule import Rule
from phibench.model.arrays import Floats, Ints
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.schedule import CONSTANT
from phibench.model.runs.stop import Stop

SNAPSHOT_BYTES = 64 * 2**20
FEWEST_SNAPSHOTS = 4  # the first update, one more, the last, and the state at the end
MOST_FOLLOWED = 12  # tied actions whose probabilities are recorded
NEVER = 2**62


def new_run(
    mdp: MDP, rule: Rule, stop: Stop, policy: Floats, system: Callback, first_leap: int
) -> Run:
    """At step 0. The update's callbacks are still to be filled in."""
    states, pairs = mdp.shape[0], mdp.r.size
    guessed = states if dynamics_of(mdp).gains_from_guess else 0
    leap = rule.is_smooth and stop.steps > first_leap + FIRST_TRIAL
    return Run(
        problem=_problem(mdp, system),
        policy=_policy(policy),
        evaluation=_evaluation(states, pairs, guessed),
        direct=_direct(mdp),
        update=_update(rule, states, pairs),
        leap=_leap(pairs, guessed) if leap else _leap(0, 0),
        tape=_tape(mdp, stop),
        cursor=_cursor(rule, stop, first_leap if leap else NEVER),
    )


def _problem(mdp: MDP, system: Callback) -> Problem:
    optimum, available, mu = optimum_of(mdp), mdp.available.flatten(), padded(mdp.shape[0])
    reward, mu[: mdp.shape[0]] = np.where(available, mdp.r.ravel(), 0.0), mdp.mu
    return Problem(
        states=mdp.shape[0],
        actions=mdp.shape[1],
        system=system,
        mu=mu,
        optimal_value=optimum.value,
        regret=optimum.regret.ravel(),
        reward=reward,
        available=available,
        longest_episode=dynamics_of(mdp).longest_episode if mdp.gamma == 1 else 0.0,
        least_noise=1e-12 * float(max(np.abs(reward).max(), np.abs(optimum.value).max())),
    )


def _policy(policy: Floats) -> Policy:
    (states, actions), probability = policy.shape, np.array(policy, dtype=float).ravel()
    with np.errstate(divide="ignore"):
        log = np.log(probability)
    return Policy(
        logits=Logits(log.copy(), np.zeros(len(log))),
        probability=probability,
        log=log,
        total=np.ones(states),
        log_total=np.zeros(states),
        likeliest=np.arange(0, len(log), actions) + policy.argmax(axis=1),
    )


def _evaluation(states: int, pairs: int, guessed: int) -> Evaluation:
    return Evaluation(
        source=padded(states),
        error=padded(states),
        residual=padded(states),
        value=np.zeros(states),
        visitation=padded(states),
        backed_up=padded(pairs),
        advantage=np.zeros(pairs),
        terms=np.zeros(pairs),
        errors=empty_history(guessed),
        visitations=empty_history(guessed),
    )


def _direct(mdp: MDP) -> Direct:
    states, rewards = mdp.shape[0], mdp.r[mdp.available]
    source, gains, losses, ones, duration = np.zeros((5, whole_vectors(states)))
    ones[:states], levels = 1.0, [(0.0, 0.0)]
    usual = np.partition(rewards, len(rewards) // 2)[len(rewards) // 2]
    if usual and mdp.gamma < 1 and np.count_nonzero(rewards == usual) > 1:
        levels.append((usual, usual / (1 - mdp.gamma)))
    return Direct(
        levels=np.array(levels),
        is_plateau=np.zeros(states, bool),
        source=source,
        gains=gains,
        losses=losses,
        ahead=padded(mdp.r.size),
        ones=ones,
        duration=duration,
    )


def _update(rule: Rule, states: int, pairs: int) -> Update:
    estimator, schedule, algorithm = np.zeros((3, 2), np.int64)
    return Update(
        estimator=estimator,
        schedule=schedule,
        algorithm=algorithm,
        base_eta=float(rule.eta),
        radius=float(rule.radius),
        is_ratio=rule.algorithm.ratio is not None,
        is_smooth=rule.is_smooth,
        estimate=np.zeros(pairs),
        eta=np.full(states, float(rule.eta)),
        change=np.zeros(pairs),
    )


def _leap(pairs: int, guessed: int) -> Leap:
    return Leap(
        nodes=new_nodes(),
        changes=new_differences(pairs),
        log_errors=new_differences(guessed),
        log_visitations=new_differences(guessed),
        anchor=Logits(np.zeros(pairs), np.zeros(pairs)),
        displacement=padded(pairs),
    )


def _tape(mdp: MDP, stop: Stop) -> Tape:
    states, pairs, followed = mdp.shape[0], mdp.r.size, _followed_pairs(mdp)
    rows = min(stop.steps + 1, MOST_MARKS + MOST_EXTRA_ROWS)
    room = min(rows + 2, max(FEWEST_SNAPSHOTS, SNAPSHOT_BYTES // (32 * pairs + 24 * states)))
    return Tape(
        step=np.empty(rows, np.int64),
        log_gap=np.empty(rows),
        log_sup_gap=np.empty(rows),
        log_rate=np.empty(rows),
        paths=np.empty((rows, len(followed))),
        followed=followed,
        gain=np.zeros(states),
        row=np.empty(room, np.int64),
        log_scales=np.empty((room, 2)),
        by_pair=np.empty((room, 4, pairs)),
        by_state=np.empty((room, 3, states)),
    )


def _followed_pairs(mdp: MDP) -> Ints:
    """The optimal actions of a few states with ties, spread evenly over those states."""
    tied, states = optimum_of(mdp).tied, optimum_of(mdp).tied_states
    count = min(len(states), MOST_FOLLOWED // 2)
    chosen = states[np.arange(count) * len(states) // max(count, 1)]
    rank, action = np.nonzero(tied[chosen])
    return (chosen[rank] * mdp.shape[1] + action)[:MOST_FOLLOWED]


def _cursor(rule: Rule, stop: Stop, first_leap: int) -> Cursor:
    is_constant = rule.schedule is CONSTANT
    return new_record(
        Cursor,
        last_step=stop.steps,
        log_target=np.nan if stop.log10_gap is None else stop.log10_gap * np.log(10),
        most_evaluations=stop.evaluations or NEVER,
        scale=1.0,
        least_eta=rule.eta if is_constant else np.inf,
        most_eta=rule.eta if is_constant else 0.0,
        origin_gap=np.nan,
        stride=1,
        resume=first_leap,
        rest=FIRST_TRIAL,
        thinning=1,
        staged=-1,
        gain_step=-2,
    )
