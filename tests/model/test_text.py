import numpy as np
import pytest

from phibench import InputError
from phibench.model.text import decoded

TEXTS = ["", "é", "ϕ", "η→∞", "usé,€\n", "状态", "🙂", "≤≥±√∑∏", "a\0b", "# coding: cp1252\né"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_never_misread(encoding):
    rng = np.random.default_rng(0)
    noise = ["".join(map(chr, rng.integers(32, top, 3))) for top in [256, 2000, 50_000] * 30]
    for text in (*TEXTS, *noise):
        assert decoded(text.encode(encoding), "it") == text


@pytest.mark.parametrize("padding", [0, 11_000_000])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end(encoding, padding):
    text = "0" * padding + "usé – 5 €"
    assert decoded(text.encode(encoding), "it").endswith("usé – 5 €")


def test_line_ends():
    assert decoded(b"a\r\nb\rc\n", "it") == "a\nb\nc\n"


@pytest.mark.parametrize("padding", [0, 11_000_000])
def test_what_is_no_text_is_refused(padding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        decoded(b"0" * padding + b"\x81\x8d\xff", "it")
