"""What a job of any kind gives back, and the store keeps."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from phibench.model.arrays import Floats
from phibench.model.runs.stop import Status


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"
    NOT_APPLICABLE = "not_applicable"


class Check(NamedTuple):
    check: str
    verdict: Verdict
    detail: str


@dataclass(frozen=True)
class Outcome:
    status: Status
    message: str = ""
    summary: dict[str, Any] = field(default_factory=dict)  # columns of runs.csv
    trace: dict[str, Floats] = field(default_factory=dict)  # columns of equal length
    arrays: dict[str, Floats] = field(default_factory=dict)  # the policy, and what figures need
    details: dict[str, Any] = field(default_factory=dict)  # labels, maps and notes, as JSON
    checks: list[Check] | None = None  # None if they were not asked for
