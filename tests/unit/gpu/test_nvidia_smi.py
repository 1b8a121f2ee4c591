import json
from pathlib import Path

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._gpu import health, nvidia_smi
from ansible_collections.gpufleet.cluster.plugins.module_utils._gpu.nvidia_smi_xml import parse
from hypothesis import given, settings
from hypothesis import strategies as st
from standins.nvidia_smi import build

CAPTURE_FILE = Path(build.__file__).with_name("h100.xml")
CAPTURE = CAPTURE_FILE.read_text()
SEEDED = settings(derandomize=True, deadline=None, max_examples=200, database=None)


def with_process(name):
    info = f"<process_info><pid>7</pid><type>C</type><process_name>{name}</process_name></process_info>"
    return CAPTURE.replace("<processes>", "<processes>" + info)


def problem(executable, timeout=60):
    with pytest.raises(Refusal) as caught:
        nvidia_smi.read(executable, timeout)
    (found,) = caught.value.problems
    return found


def test_every_real_sample_reads_to_its_expected_values_and_is_healthy(samples):
    expected = json.loads((samples / "nvidia-smi/expected.json").read_text())
    assert set(expected) == {path.name for path in samples.glob("nvidia-smi/*.xml")}
    for name, values in expected.items():
        reading = parse((samples / "nvidia-smi" / name).read_text())
        assert values == {
            "driver_version": reading["driver_version"],
            "cuda_version": reading["max_cuda_version"],
            "attached_gpus": reading["attached_gpus"],
            "gpus": [{key: gpu[key] for key in ("name", "memory_total_mib")} for gpu in reading["gpus"]],
        }
        assert [fault for gpu in reading["gpus"] for fault in health.faults(gpu)] == []


def test_details_of_the_older_formats(samples):
    def first(name):
        return parse((samples / "nvidia-smi" / name).read_text())["gpus"][0]

    k80, t4, a100 = first("v10-430-k80-x4.xml"), first("v11-515-t4.xml"), first("v12-535-a100-mig.xml")
    assert (k80["pci_address"], k80["minor_number"], k80["ecc_uncorrectable"]) == ("1580:00:00.0", 1, 0)
    assert k80["clock_reasons"] == ["applications_clocks_setting"]
    assert [(process["pid"], process["compute"]) for process in t4["processes"]] == [(675, False), (5762, True)]
    assert a100["mig_enabled"]
    assert a100["mig_devices"][0] == {"gpu_instance_id": 3, "compute_instance_id": 0, "memory_total_mib": 19968}


def test_the_module_calls_nvidia_smi_once(module, script, tmp_path):
    executable = script(f'echo "$*" >> {tmp_path}/calls; cat {CAPTURE_FILE}')
    outcome = module("nvidia_smi_info", {"executable": executable, "_ansible_check_mode": True})
    assert (tmp_path / "calls").read_text() == "-q -x\n"
    assert (outcome["driver_version"], outcome["max_cuda_version"]) == ("580.178.04", "13.0")
    assert [(gpu["name"], gpu["memory_total_mib"]) for gpu in outcome["gpus"]] == [("NVIDIA H100 80GB HBM3", 81559)]


def test_the_module_reports_a_missing_driver(module, tmp_path):
    outcome = module("nvidia_smi_info", {"executable": str(tmp_path / "absent")})
    assert [item["code"] for item in outcome["problems"]] == ["driver_not_installed"]


def test_newer_version_elements_win_and_deprecation_notes_are_dropped():
    noted = CAPTURE.replace("13.0</cuda_version>", "13.0 [Deprecated; will be removed]</cuda_version>")
    reading = parse(noted.replace("<attached_gpus>", "<kmd_version>610.43.02</kmd_version><attached_gpus>"))
    assert (reading["driver_version"], reading["max_cuda_version"]) == ("610.43.02", "13.0")


@pytest.mark.parametrize(
    "output",
    ["\ufeff" + CAPTURE, CAPTURE.replace("\n", "\r\n"), f"WARNING: something\n{CAPTURE}\nWARNING: more\n"],
    ids=["bom", "crlf", "warnings"],
)
def test_what_surrounds_the_xml_changes_nothing(output):
    assert parse(output) == parse(CAPTURE)


@pytest.mark.parametrize("name", ["a&b <c>", "GPU is lost", "x</process_name></gpu>", "caf\xe9 {{ 7 * 7 }}"])
def test_a_process_name_stays_text(name):
    (gpu,) = parse(with_process(name))["gpus"]
    assert (gpu["processes"][0]["name"], gpu["lost"]) == (name, False)


@SEEDED
@given(st.text())
def test_no_process_name_breaks_the_reading(name):
    assert parse(with_process(name))["gpus"][0]["processes"][0]["pid"] == 7


@SEEDED
@given(st.data())
def test_damaged_output_is_read_or_refused(data):
    lines = CAPTURE.splitlines()
    values = st.text(max_size=20) | st.sampled_from(["N/A", "", "-1", "9" * 5000, "<gpu>", "<a/>", "&x;", "\u0663"])
    for position in data.draw(st.lists(st.integers(0, 200), min_size=1, max_size=8)):
        opening, _, rest = lines[position].partition(">")
        replaced = f"{opening}>{data.draw(values)}<{rest.partition('<')[2]}"
        lines[position] = data.draw(st.sampled_from([replaced, replaced, "", lines[position] * 2, opening]))
    try:
        reading = parse("\n".join(lines))
    except ValueError as error:
        assert str(error).startswith("it")
    else:
        judged = [(*health.faults(gpu), *health.cautions(gpu)) for gpu in reading["gpus"]]
        assert json.loads(json.dumps([reading, judged]))[0] == reading


def test_entities_are_never_expanded():
    document = '<!DOCTYPE x [<!ENTITY v "580.1">]><nvidia_smi_log><driver_version>&v;</driver_version></nvidia_smi_log>'
    with pytest.raises(ValueError, match="undefined entity"):
        parse(document)


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        ("not_loaded", "module_not_loaded"),
        ("mismatch", "driver_mismatch"),
        ("no_devices", "no_gpu"),
        ("off_bus", "gpu_off_bus"),
        ("garbage", "nvidia_smi_garbage"),
        ("oversized", "nvidia_smi_oversized"),
    ],
)
def test_each_failure_is_named(host, failure, code):
    assert problem(host(failure=failure)["executable"]).code == code


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("exit 18", "driver_mismatch"),
        ("echo 'Driver/library version mismatch' >&2; exit 255", "driver_mismatch"),
        ("echo 'No devices were found'", "no_gpu"),
        (f"echo 'Unable to determine the device handle for GPU1'; cat {CAPTURE_FILE}; exit 255", "gpu_off_bus"),
        (f"head -c 9000 {CAPTURE_FILE}", "nvidia_smi_garbage"),
        (r"printf '\377\376\0'", "nvidia_smi_garbage"),
        ("true", "nvidia_smi_garbage"),
        ("yes >&2", "nvidia_smi_oversized"),
        ("exit 77", "nvidia_smi_failed"),
    ],
)
def test_words_or_status_name_a_failure(script, body, code):
    assert problem(script(body)).code == code


@pytest.mark.parametrize("body", ["sleep 600", "trap '' TERM; sleep 600 & exit 0", "exec sleep 600 >&- 2>&-"])
def test_a_hang_times_out(script, body):
    assert problem(script(body), timeout=0.2).code == "nvidia_smi_timeout"


def test_a_file_that_is_no_program(script):
    path = Path(script(""))
    path.write_bytes(b"\x7fELF")
    assert "cannot be run" in problem(str(path)).cause


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), float("inf")])
def test_a_senseless_timeout_is_refused(script, timeout):
    assert problem(script("true"), timeout).code == "inventory_value"


def test_it_is_found_off_the_path(script, tmp_path, monkeypatch):
    executable = script("true")
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    monkeypatch.setattr(nvidia_smi, "USUAL_PLACES", (str(tmp_path),))
    assert nvidia_smi.find(None) == executable
