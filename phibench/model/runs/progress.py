"""A long run says how far it is, on stderr, from whatever process it is in."""

import math
import sys
import time

FIRST_SECONDS, LONGEST_SILENCE = 5.0, 60.0


class Progress:
    """Call it often. It writes a line after five seconds, and then ever less often."""

    def __init__(self, name: str) -> None:
        self._name, self._began, self._due = name, math.nan, FIRST_SECONDS

    def __call__(self, step: int, log10_gap: float) -> None:
        if math.isnan(self._began):  # compiling is over only now
            self._began = time.monotonic()
        seconds = time.monotonic() - self._began
        if seconds >= self._due:
            self._due = seconds + min(seconds, LONGEST_SILENCE)
            over_a_bar = "\r\033[K" if sys.stderr.isatty() else ""
            line = f"{self._name}: step {step:,}, log10 gap {log10_gap:.4g}, after {seconds:.0f} s"
            print(over_a_bar + line, file=sys.stderr, flush=True)
