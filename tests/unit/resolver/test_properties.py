"""Whatever is asked, the answer breaks no rule. The rules are stated here anew, without the catalogue."""

from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver import Refusal, resolve
from hypothesis import given, settings
from hypothesis import strategies as st
from support.fleets import PCI_IDS, SYSTEMS, host, versions_of

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=250)

# Name: compute capability, first and last driver branch, first and last CUDA.
GPUS = {
    "K520": (3.0, 352, 470, (7, 5), (10, 2)),
    "K80": (3.7, 340, 470, (7, 5), (11, 8)),
    "GTX 970": (5.2, 343, 580, (7, 5), (12, 9)),
    "P100": (6.0, 361, 580, (8, 0), (12, 9)),
    "V100": (7.0, 384, 580, (9, 0), (12, 9)),
    "T4": (7.5, 410, 999, (10, 0), (99, 0)),
    "A100": (8.0, 450, 999, (11, 0), (99, 0)),
    "L4": (8.9, 525, 999, (11, 8), (99, 0)),
    "H100": (9.0, 520, 999, (11, 8), (99, 0)),
    "B200": (10.0, 570, 999, (12, 8), (99, 0)),
    "B300": (10.3, 580, 999, (12, 9), (99, 0)),
}
CUDA_FLOORS = {(7,): 352, (8,): 367, (9, 0): 384, (9, 1): 390, (9, 2): 396, (10, 0): 410, (10, 1): 418, (10, 2): 440}
CUDA_FLOORS |= {(11,): 450, (12,): 525, (13,): 580}
# The first plugin to support each Spark, where that is later than 24.04.
FIRST_PLUGIN = {"3.5.4": (25, 2), "3.5.9": (26, 8), "4.0.0": (25, 8), "4.0.1": (25, 10), "4.0.4": (26, 8)}
PINS = {
    "driver": [
        "352.39",
        "352.63",
        "390",
        "440.33.01",
        "450",
        "470",
        "525.60.13",
        "535",
        "570",
        "580",
        "615",
        "620",
        "7",
    ],
    "cuda": ["7.5", "9.1", "10.2", "11", "11.0", "11.8", "12", "12.4.0", "12.7", "12.8", "13", "13.2", "13.4.2", "14"],
    "jdk": ["8", "11", "17", "21", "25", "6"],
    "spark": ["3.0", "3.2.1", "3.3", "3.5", "3.5.4", "3.5.10", "4", "4.0.0", "4.1.0", "4.2", "4.3", "2.4"],
    "rapids": ["0.2.0", "22.06", "24.04", "25", "25.12", "26", "26.10", "27"],
    "xgboost": ["1.7", "2.1", "3", "3.1", "3.4.1", "9"],
}


def ints(version):
    return tuple(map(int, version.split(".")))


def maybe(values):
    return st.none() | st.sampled_from(list(values))


def assert_gpu_rules(gpu, parts):
    capability, first_branch, last_branch, first_cuda, last_cuda = GPUS[gpu]
    driver, cuda = ints(parts["driver"]), ints(parts["cuda"])
    assert first_branch <= driver[0] <= last_branch
    assert gpu != "K520" or driver >= (352, 63)
    assert first_cuda <= cuda[:2] <= last_cuda
    assert driver[0] >= (CUDA_FLOORS.get(cuda[:2]) or CUDA_FLOORS[cuda[:1]])
    if parts["kernel_module"] == "open":
        assert capability >= 7.5 and driver[0] >= 515
    else:
        assert capability < 10 and driver[0] < 615
    assert f"cuda_{parts['cuda']}_" in parts["cuda_url"]
    assert parts["cuda_checksum"]


def assert_spark_rules(gpu, system, parts):
    spark, plugin, jdk, branch = (
        ints(parts["spark"]),
        ints(parts["rapids"]),
        int(parts["jdk"]),
        ints(parts["driver"])[0],
    )
    assert (17 <= jdk <= (25 if spark >= (4, 2) else 21)) if spark >= (4,) else jdk <= (17 if spark >= (3, 3) else 11)
    assert parts["scala"] == ("2.13" if spark >= (4,) else "2.12")
    assert parts["spark"] not in {"3.5.10", "4.0.5", "4.1.0", "4.1.4", "4.2.1", "4.3.0"}
    assert plugin >= FIRST_PLUGIN.get(parts["spark"], (0,))
    assert spark >= (3, 3) or plugin < (25, 12)
    assert GPUS[gpu][0] >= (7.0 if plugin >= (24, 2) else 6.0)
    assert system != "centos 7" or plugin < (24, 6)
    assert branch >= (525 if plugin >= (25, 8) else 470 if plugin >= (24,) else 440)
    assert any("cudf" in jar["artifact_id"] for jar in parts["rapids_artifacts"]) == (plugin < (22, 6))
    if parts["xgboost"]:
        assert parts["spark"] != "4.0.0"
        assert ints(parts["xgboost"]) < (3, 4) or (GPUS[gpu][0] >= 7.5 and branch >= 580)


@seeded
@given(st.sampled_from(list(GPUS)), maybe(SYSTEMS), st.fixed_dictionaries({k: maybe(v) for k, v in PINS.items()}))
def test_every_answer_and_every_nearest_set_keeps_the_rules(gpu, system, pins):
    answer = resolve(gpu=gpu, os=system, **pins)
    parts = answer.parts or answer.nearest
    assert_gpu_rules(gpu, parts)
    if "rapids" in parts:
        assert_spark_rules(gpu, system, parts)
    if answer.ok:
        assert all(ints(parts[part])[: len(ints(pin))] == ints(pin) for part, pin in pins.items() if pin)
    else:
        assert all(conflict.cause and conflict.remedy for conflict in answer.conflicts)

    # Pinning Spark asks for RAPIDS too, which a nearest set may have had to give up.
    exact = {part: parts.get(part) for part in PINS if part != "spark" or "rapids" in parts}
    again = resolve(gpu=gpu, os=system, **exact)
    assert again.ok
    assert again.parts.items() <= parts.items()


members = st.builds(
    lambda gpu, system, has, pins: host(
        "nvidia_driver jdk spark rapids" if gpu else "jdk spark", gpu, system, has=has, **pins
    ),
    maybe(PCI_IDS),
    st.sampled_from(list(SYSTEMS)),
    st.fixed_dictionaries({}, optional={"nvidia_driver": st.sampled_from(["470.82.01", "535.261.03", "580.95.05"])}),
    st.just({})
    | st.sampled_from(
        [{"spark_version": 3.5}, {"jdk_version": 11}, {"rapids_version": 25}, {"nvidia_driver_source": "distro"}]
    ),
)


@seeded
@given(st.lists(members, min_size=2, max_size=4))
def test_the_hosts_of_a_cluster_never_get_different_answers(hosts):
    fleet = {f"n{number}": member for number, member in enumerate(hosts)}
    answers = set()
    for name, member in fleet.items():
        try:
            parts = versions_of(name, fleet)
        except Refusal:
            continue
        answers.add(tuple(parts.get(part) for part in ("spark", "rapids", "xgboost")))
        assert member["survey"].get("nvidia_driver", {}).get("version") in (None, parts.get("driver"))
    assert len(answers) <= 1
