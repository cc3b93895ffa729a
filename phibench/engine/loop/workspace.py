"""The memory of the compiled loop, which allocates nothing itself.

Tables over pairs are flat, with (s, a) at s·A + a. Vectors that meet a linear system are padded.
"""

from enum import IntEnum
from typing import NamedTuple

from phibench.engine.loop.differences import Differences, Nodes
from phibench.engine.loop.extrapolate import History
from phibench.engine.native.callback import Callback
from phibench.model.arrays import Bools, Floats, Ints


class Signal(IntEnum):
    """Why the loop returned."""

    GO_ON = 0
    CONVERGED = 1
    OUT_OF_STEPS = 2
    NEVER_ENDS = 3
    LEFT_DOMAIN = 4
    BAD_STEP_SIZE = 5
    BAD_POLICY = 6
    BAD_ESTIMATE = 7
    OVERFLOW = 8


class Problem(NamedTuple):
    """An MDP in terms of its regrets: the error e = V* − V^π solves (I − T_π)e = Σ_a π·regret."""

    states: int
    actions: int
    system: Callback
    mu: Floats
    optimal_value: Floats
    regret: Floats  # |A*|
    reward: Floats  # 0 for unavailable pairs
    available: Bools
    longest_episode: float  # that can be evaluated, in expected steps; 0 with a discount
    least_noise: float  # an estimate this near to the advantage differs by rounding alone


class Logits(NamedTuple):
    """log π up to a constant per state, each as the sum of two floats."""

    value: Floats
    compensation: Floats  # millions of near-equal steps would all be rounded the same way


class Policy(NamedTuple):
    logits: Logits
    probability: Floats
    log: Floats
    total: Floats  # per state: Σ exp(logits)
    log_total: Floats
    likeliest: Ints  # per state: a pair


class Evaluation(NamedTuple):
    """Errors are in units of the cursor's scale."""

    source: Floats  # Σ_a π·regret
    error: Floats
    residual: Floats
    value: Floats
    visitation: Floats
    backed_up: Floats  # per pair: T·error
    advantage: Floats  # per pair; an estimator replaces it
    terms: Floats  # per pair: work space for sums
    errors: History
    visitations: History


class Direct(NamedTuple):
    """What is solved for besides the error."""

    levels: Floats  # where plateaus may lie; each is a reward, and its value if paid for ever
    is_plateau: Bools  # per state
    source: Floats
    gains: Floats  # V^π of the positive rewards
    losses: Floats  # and of the negative ones
    ahead: Floats  # per pair: T·V^π
    ones: Floats
    duration: Floats  # the expected steps to the end


class Update(NamedTuple):
    """A callback's address is 0 where the method has no such part."""

    estimator: Callback  # fills `estimate`
    schedule: Callback  # puts multipliers in `eta`
    algorithm: Callback  # fills `change`
    base_eta: float
    radius: float  # of ϕ's domain
    is_ratio: bool  # whether `change` is log π⁺/π, and not log π⁺
    is_smooth: bool  # whether it is a smooth function of the policy and the step alone
    estimate: Floats
    eta: Floats  # per state
    change: Floats


class Leap(NamedTuple):
    nodes: Nodes
    changes: Differences
    log_errors: Differences
    log_visitations: Differences
    anchor: Logits  # at the latest node
    displacement: Floats  # from there


class Tape(NamedTuple):
    step: Ints  # per row, like the next four
    log_gap: Floats
    log_sup_gap: Floats
    log_rate: Floats
    paths: Floats  # the probabilities of the followed pairs
    followed: Ints
    gain: Floats  # per state: Σ_a π⁺·A of the coming update, scaled
    row: Ints  # per snapshot, like the rest: the row that its update leads to
    log_scales: Floats  # before and after
    by_pair: Floats  # log π, log π⁺, A and the scaled e − Te
    by_state: Floats  # the scaled e and e⁺, and η


class Cursor:
    """The numbers that change. At run time it is a NumPy record with these fields."""

    signal: int
    culprit: int  # the state that the signal is about
    step: int
    last_step: int
    log_target: float  # of the gap; NaN for none
    evaluations: int
    most_evaluations: int
    pause: int  # the evaluations at which to return to Python
    # The current evaluation:
    log_scale: float  # e = exp(log_scale)·error
    scale: float  # which may underflow
    gap: float  # the gap is exp(log_gap_scale)·gap
    log_gap_scale: float
    log_gap: float
    is_policy_set: bool  # in the linear system
    is_backed_up: bool
    has_visitation: bool
    uses_visitation: bool  # at any time so far
    next_guess: int  # the step at which to try the extrapolated error again
    patience: int
    # The updates:
    reach: float  # the largest |ηA| that ϕ was given
    is_per_state: bool  # whether the schedule gave more than one number
    least_eta: float
    most_eta: float
    saw_noise: bool
    # The step from which the policy last moved:
    origin: int
    origin_gap: float
    origin_log_gap_scale: float
    origin_log_gap: float
    origin_reach: float
    fall: float  # of the gap's log, per step, on the way there
    # Leaps:
    stride: int
    order: int
    nodes: int  # in the tables
    resume: int  # the step from which to try them
    rest: int  # steps to wait after the next trial that does not pay
    trial_step: int  # at which the current trial began
    trial_evaluations: int
    has_leapt: bool
    unstable_at: int  # the first step since then at which the gap rose, or 0
    # The tape:
    rows: int
    next_row: int  # its step
    mark: int  # the next step that every run records
    mark_log_gap: float  # at the last one
    mark_fall: float  # from the one before
    usual_fall: float
    extra_rows: int
    snapshots: int
    thinning: int  # one row in this many has a snapshot
    is_prepared: bool  # for a row at the next step
    staged: int  # the step whose state is in the free snapshot
    gain_step: int  # the step that the tape's gain is of


class Run(NamedTuple):
    problem: Problem
    policy: Policy
    evaluation: Evaluation
    direct: Direct
    update: Update
    leap: Leap
    tape: Tape
    cursor: Cursor
