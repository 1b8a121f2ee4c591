"""Parse `nvidia-smi -q -x`, from driver 384 on.

The DTD's number lags behind changes to the format, so this goes by which elements are present. A value that the GPU
does not report (`N/A`, a note that it is deprecated, a missing element) is `None`.
"""

import re
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

MOST_GPUS = 1024

_ROOT_START, _ROOT_END = "<nvidia_smi_log>", "</nvidia_smi_log>"
_NAME_START, _NAME_END = "<process_name>", "</process_name>"
_NOT_REPORTED = re.compile(r"\[?(N/A|Not Supported|Not Found|Unknown Error|Insufficient Perm|Requested functionality)")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_UNCORRECTABLE = (
    "double_bit/total",
    "dram_uncorrectable",
    "sram_uncorrectable",
    "sram_uncorrectable_parity",
    "sram_uncorrectable_secded",
)


def parse(output: str) -> "dict[str, Any]":
    """Return the reading that `nvidia_smi_info` documents. Raises ValueError if `output` is not such a report."""
    # Taking the root element alone leaves out nvidia-smi's plain-text warnings, and any entity definitions.
    start, end = output.find(_ROOT_START), output.rfind(_ROOT_END)
    if start < 0 or end < start:
        raise ValueError("it holds no complete nvidia_smi_log element")
    root = _tree(_escape_process_names(output[start:end]) + _ROOT_END)
    if len(root.findall("gpu")) > MOST_GPUS:
        raise ValueError(f"it lists more than {MOST_GPUS} GPUs")
    driver_version = _version(root, "kmd_version", "driver_version")
    if driver_version is None:
        raise ValueError("it names no driver version")
    return {
        "driver_version": driver_version,
        "max_cuda_version": _version(root, "cuda_umd_version", "cuda_version"),
        "attached_gpus": _number(root, "attached_gpus"),
        "gpus": [_gpu(index, element) for index, element in enumerate(root.iterfind("gpu"))],
    }


def pci_address(text: str) -> str:
    """Spell an address as sysfs does: `00000000:3B:00.0` becomes `0000:3b:00.0`."""
    domain, _, rest = text.lower().partition(":")
    return "{}:{}".format(domain.lstrip("0").zfill(4), rest)


def _tree(document: str) -> Element:
    """Without namespaces, which nvidia-smi never uses and ElementTree would copy into the name of every element."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        raise ValueError(f"its XML is broken ({error})") from None
    return builder.close()


def _escape_process_names(document: str) -> str:
    """Any user chooses a process's name, and nvidia-smi may print it unescaped."""
    head, *pieces = document.split(_NAME_START)
    for position, piece in enumerate(pieces):
        name, closing, rest = piece.rpartition(_NAME_END)
        # xml.sax.saxutils would do this too, but imports all of urllib, which slows every survey.
        text = re.sub("&(?!amp;|lt;|gt;)", "&amp;", _NOT_XML.sub("?", name)).replace("<", "&lt;").replace(">", "&gt;")
        pieces[position] = _NAME_START + text + closing + rest if closing else ""
    return head + "".join(pieces)


def _gpu(index: int, gpu: Element) -> "dict[str, Any]":
    bus_id, device_id = gpu.get("id"), _text(gpu, "pci/pci_device_id")
    values = {element.text for element in gpu.iter() if element.tag != "process_name"}
    return {
        "index": index,
        "uuid": _text(gpu, "uuid"),
        "name": _text(gpu, "product_name"),
        "architecture": _text(gpu, "product_architecture"),
        "minor_number": _number(gpu, "minor_number"),
        "pci_address": bus_id and pci_address(bus_id),
        "pci_device_id": device_id and device_id[:4].lower(),
        "pcie_width": _number(gpu, "pci/pci_gpu_link_info/link_widths/current_link_width"),
        "pcie_max_width": _number(gpu, "pci/pci_gpu_link_info/link_widths/max_link_width"),
        "memory_total_mib": _number(gpu, "fb_memory_usage/total"),
        "memory_used_mib": _number(gpu, "fb_memory_usage/used"),
        "memory_free_mib": _number(gpu, "fb_memory_usage/free"),
        "utilization_percent": _number(gpu, "utilization/gpu_util"),
        "temperature_c": _number(gpu, "temperature/gpu_temp"),
        "persistence_mode": _flag(gpu, "persistence_mode"),
        "compute_mode": _text(gpu, "compute_mode"),
        "virtualization_mode": _text(gpu, "gpu_virtualization_mode/virtualization_mode"),
        "mig_enabled": _flag(gpu, "mig_mode/current_mig"),
        "mig_devices": [_mig_device(element) for element in gpu.iterfind("mig_devices/mig_device")],
        "processes": [_process(element) for element in gpu.iterfind("processes/process_info")],
        "lost": "GPU is lost" in values,
        "ecc_uncorrectable": _uncorrectable(gpu, "volatile"),
        "ecc_uncorrectable_lifetime": _uncorrectable(gpu, "aggregate"),
        "remap_failed": _flag(gpu, "remapped_rows/remapped_row_failure", "ecc_errors/unrepairable_memory"),
        "remap_pending": _flag(
            gpu,
            "remapped_rows/remapped_row_pending",
            "retired_pages/pending_retirement",
            "retired_pages/pending_blacklist",
        ),
        "clock_reasons": _clock_reasons(gpu),
        "fabric_state": _text(gpu, "fabric/state"),
        "fabric_status": _text(gpu, "fabric/status"),
        "recovery_action": "Reset" if "GPU requires reset" in values else _recovery_action(gpu),
    }


def _mig_device(device: Element) -> "dict[str, Any]":
    return {
        "gpu_instance_id": _number(device, "gpu_instance_id"),
        "compute_instance_id": _number(device, "compute_instance_id"),
        "memory_total_mib": _number(device, "fb_memory_usage/total"),
    }


def _process(process: Element) -> "dict[str, Any]":
    kind = _text(process, "type")
    return {
        "pid": _number(process, "pid"),
        "name": _text(process, "process_name"),
        "type": kind,
        "compute": kind != "G",
        "memory_mib": _number(process, "used_memory"),
    }


def _uncorrectable(gpu: Element, period: str) -> "int | None":
    counts = [_number(gpu, f"ecc_errors/{period}/{path}") for path in _UNCORRECTABLE]
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _clock_reasons(gpu: Element) -> "list[str]":
    reasons = gpu.findall("clocks_event_reasons/*") + gpu.findall("clocks_throttle_reasons/*")
    return [reason.tag.partition("_reason_")[2] for reason in reasons if _text(reason, ".") == "Active"]


def _recovery_action(gpu: Element) -> "str | None":
    action = _text(gpu, "gpu_recovery_action")
    if action in (None, "None"):
        return "Reset" if _flag(gpu, "gpu_reset_status/reset_required") else None
    return action


def _text(parent: Element, path: str) -> "str | None":
    text = (parent.findtext(path) or "").strip()
    return None if not text or _NOT_REPORTED.match(text) else text


def _number(parent: Element, path: str) -> "int | None":
    match = re.match(r"[0-9]{1,20}", _text(parent, path) or "")
    return int(match.group()) if match else None


def _flag(parent: Element, *paths: str) -> "bool | None":
    """Whether any of `paths` is on."""
    answers = {_text(parent, path) for path in paths}
    if answers & {"Yes", "Enabled"}:
        return True
    return False if answers & {"No", "Disabled"} else None


def _version(root: Element, *paths: str) -> "str | None":
    for path in paths:
        match = re.match(r"[0-9]{1,9}(\.[0-9]{1,9}){1,3}", _text(root, path) or "")
        if match:
            return match.group()
    return None
