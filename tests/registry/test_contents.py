"""A function is known by the constants that it refers to, wherever it keeps them."""

import numpy as np
import pytest

from phibench.registry.contents import contents_of
from phibench.registry.local import import_local

HEAD = """
import dataclasses, functools, logging, os, threading, time
import numpy as np
K = int(os.environ["K"])
"""
STYLES = {
    "global": "f = lambda x: x > K",
    "nested": "f = lambda x: [x > K for _ in 'a']",
    "closure": "f = (lambda k: lambda x: x > k)(K)",
    "default": "f = lambda x, *, k=K: x > k",
    "partial": "f = functools.partial(max, K)",
    "cache": "g = functools.cache(lambda x: x > K)\nf = lambda x: g(x)",
    "array": "T = np.zeros(5000)\nT[2500] = K\nf = lambda x: T[x]",
    "table": "T = {'a': [{K}]}\nT['self'] = T\nf = lambda x: T",
    "instance": "class C:\n  def m(self, x): return self.k\nc = C()\nc.k = K\nf = c.m",
    "class": "class B:\n  k = K\nclass C(B):\n  def __call__(self, x): return self.k\nf = C()",
    "dataclass": "@dataclasses.dataclass(slots=True)\nclass C:\n  k: int\nc = C(K)\nf = lambda: c",
    "module": "import pack.inner\nf = lambda x: x > pack.inner.K",
    "dynamic": "m = __import__('importlib').import_module('pack.inner')\nf = lambda x: m.g(x)",
    "variable": "f = lambda x: x > int(os.environ['K'])",
    "scipy": "from scipy import interpolate\nf = interpolate.CubicSpline([0, 1], [0, K])",
}


@pytest.fixture
def contents(write, monkeypatch):
    write("pack/inner.py", HEAD + "def g(x): return x > K")

    def contents(text, k):
        monkeypatch.setenv("K", str(k))
        return contents_of(import_local(write("p.py", HEAD + text)).f)

    return contents


@pytest.mark.parametrize("text", STYLES.values(), ids=STYLES)
def test_a_constant_is_found(text, contents):
    assert contents(text, 1500) == contents(text, 1500) != contents(text, 1501)


def test_what_cannot_change_a_result_does_not_count(contents):
    text = (
        "START, lock, log = time.time(), threading.Lock(), logging.getLogger('p')\n"
        "rng = np.random.default_rng()\n"
        "def f(x):\n    return np.exp(x), lock, log, rng"
    )
    documented = text.replace("(x):", '(x):  # why\n    """What."""')
    assert contents(text, 1) == contents(documented, 2)


def test_rounding_hides_the_last_bits_alone():
    def rounded(numbers):
        return contents_of([numbers, float(numbers[1])], rounded=True)

    numbers = np.array([-0.0, 0.1, 1e300, 3e-300, np.inf, -np.nan])
    same = np.array([0.0, *np.nextafter(numbers[1:4], 0), np.inf, np.nan])
    assert rounded(numbers) == rounded(same) != rounded(numbers * (1 + 1e-8))
