import pytest

from phibench import InputError
from phibench.model import arrays

MIB = 2**20


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        ("0::/", {"memory.max": 200 * MIB}),
        ("0::/job/step", {"job/memory.max": 200 * MIB, "job/step/memory.max": "max"}),
        ("5:cpu:/\n4:memory:/job\n0::/", {"memory/job/memory.limit_in_bytes": 200 * MIB}),
        ("4:memory:/docker/hidden", {"memory/memory.limit_in_bytes": 200 * MIB}),
    ],
)
def test_the_limit_is_that_of_the_cgroup(membership, limits, write, monkeypatch, tmp_path):
    for name, limit in limits.items():
        write(f"groups/{name}", f"{limit}\n")
    monkeypatch.setattr(arrays, "_MEMBERSHIP", write("membership", membership))
    monkeypatch.setattr(arrays, "_CGROUPS", tmp_path / "groups")
    monkeypatch.setattr(arrays, "_memory", arrays._memory.__wrapped__)
    arrays.require_bytes(200 * MIB, "it")
    with pytest.raises(InputError, match=r"may use 0\.2 GiB"):
        arrays.require_bytes(201 * MIB, "it")
