"""Against Stable-Baselines3, which is needed for this alone: pip install stable-baselines3."""

import pytest

from tests.suites import run, suite

pytestmark = [pytest.mark.speed, pytest.mark.usefixtures("one_core")]


def test_hopper(benchmark, seconds, publish, write):
    torch, baselines = map(pytest.importorskip, ("torch", "stable_baselines3"))
    import jax

    steps, env = 102_400, {"name": "gymnasium", "id": "Hopper-v5"}
    methods = [{"algorithm": "on_policy", "phi": "exp"}]
    tables = suite(kind="neural", env=env, stop={"steps": steps}, methods=methods)
    with jax.enable_x64(False):
        results, _ = benchmark.pedantic(run, [tables], {"force": True}, rounds=1, warmup_rounds=1)
    assert results.runs.steps[0] == steps
    torch.set_num_threads(1)
    peer = baselines.PPO("MlpPolicy", "Hopper-v5", device="cpu").learn(2048)
    publish(f"for {steps:,} steps", {"Stable-Baselines3": seconds(lambda: peer.learn(steps), 1)[0]})
