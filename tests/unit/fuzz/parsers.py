"""Each parser with the code that uses its result, good inputs to damage, and inputs built to be costly."""

import io
import json
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from ansible_collections.gpufleet.cluster.plugins.module_utils._core import checksum, pages
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._gpu import health, nvidia_smi, validation
from ansible_collections.gpufleet.cluster.plugins.module_utils._htcondor import ads, views
from ansible_collections.gpufleet.cluster.plugins.module_utils._htcondor import scheduler as htcondor
from ansible_collections.gpufleet.cluster.plugins.module_utils._pj2 import scheduler as pj2
from ansible_collections.gpufleet.cluster.plugins.module_utils._spark import scheduler as spark
from ansible_collections.gpufleet.cluster.plugins.module_utils._yarn_gpu import scheduler as yarn
from ansible_collections.gpufleet.cluster.plugins.module_utils._yarn_gpu.executor_cfg import ExecutorCfg
from ansible_collections.gpufleet.cluster.plugins.module_utils._yarn_gpu.site import Site
from ansible_collections.gpufleet.cluster.plugins.plugin_utils import _resolver as resolver
from support.tools import REPO

MIB = 1 << 20
URL = "http://127.0.0.1:1"


class Parser(NamedTuple):
    read: Callable[[bytes], object]
    good: list[bytes]
    limit: int
    """The most bytes that it reads, as the manual states."""
    costly: dict[str, tuple[bytes, ...]]
    """Texts in which every second part is repeated until the whole has a given size."""
    samples: str | None = None
    """More good inputs, in the folder of outside samples."""


def as_json(value):
    return json.dumps(value, indent=1).encode()


def answering(data):
    return patch.object(pages, "open_url", lambda *_, **__: io.BytesIO(data))


def read_nvidia_smi(data):
    def run(argv, seconds):
        if len(data) > nvidia_smi.deadline.OUTPUT_LIMIT_MIB * MIB:  # tests/unit/gpu has a real child do this.
            raise nvidia_smi.deadline.Oversized
        return 0, data.decode(errors="replace"), ""

    with patch.object(nvidia_smi.deadline, "run", run):
        reading = nvidia_smi.read("/bin/true", 1)
    for gpu in reading["gpus"]:
        list(health.faults(gpu)), list(health.cautions(gpu)), health.row(gpu, reading)


SMI = b"<nvidia_smi_log><driver_version>580.1</driver_version>", b"</nvidia_smi_log>"
BOMB = b"".join(b'<!ENTITY e%d "%s">' % (n + 1, b"&e%d;" % n * 10) for n in range(12)) + b'<!ENTITY e0 "x">'
NVIDIA_SMI = Parser(
    read_nvidia_smi,
    [
        (REPO / "tests/standins/nvidia_smi/h100.xml").read_bytes(),
        b'<gpu id="0:3B:00.0"><uuid>GPU-1</uuid><processes><process_info><pid>7</pid><type>C</type>\n'
        b"<process_name>a <b> & c</process_name></process_info></processes></gpu>\n".join(SMI),
    ],
    16 * MIB,
    {
        "nesting": (SMI[0] + b"<gpu>", b"<a>", b"", b"</a>", b"</gpu>" + SMI[1]),
        "GPUs": (SMI[0], b"<gpu/>", SMI[1]),
        "processes": (SMI[0] + b"<gpu><processes>", b"<process_info/>", b"</processes></gpu>" + SMI[1]),
        "open names": (SMI[0], b"<process_name>", SMI[1]),
        "namespace": (SMI[0] + b'<a xmlns="', b"n", b'">', b"<b/>", b"</a>" + SMI[1]),
        "entities": (b"<!DOCTYPE a [" + BOMB + b"]>" + SMI[0], b"&e12;", SMI[1]),
    },
    "nvidia-smi/*.xml",
)


def read_tracker(data):
    with answering(data):
        pj2.read(URL).as_reading().as_fact()


def row(*cells):
    return b"".join([b"<TR>\n", *(b"<TD A>&nbsp;%s&nbsp;</TD>\n" % cell for cell in cells), b"</TR>\n"])


NODES, JOBS = b"Parallel Java 2 v20190611\n<H3>Nodes</H3>\n" + row(b"Node"), b"<H3>Jobs</H3>\n" + row(b"Job")
NODE = row(b"a", b"OK", b"<IMG x> 1 of 4", b"0 of 2", b"1 running, 0 pending", b"")
TRACKER = Parser(
    read_tracker,
    [NODES + NODE + JOBS + row(b"7", b"ann", b"", b"Running", b"1 running, 0 pending, 0 finished", b"") + b"</HTML>"],
    8 * MIB,
    {
        "rows": (NODES, NODE, JOBS + b"</HTML>"),
        "lines": (NODES, b"\n", JOBS + b"</HTML>"),
        "images": (NODES + NODE.partition(b"<IMG")[0], b"<IMG ", NODE.partition(b"x>")[2] + JOBS + b"</HTML>"),
    },
    "pj2/summary_*.html",
)


def read_version(data):
    """As text, and as the number that YAML or INI makes of it."""
    typed = [data.decode(errors="replace")]
    with suppress(ValueError):
        typed.append(json.loads(data[:5000]))
    for value in typed:
        for part in resolver.SETTINGS:
            with suppress(Refusal):
                resolver.resolve(gpu="T4", **{part: value})
        with suppress(Refusal):
            validation.request(dict.fromkeys(validation.Request._fields) | {"driver_version": value})
    resolver.resolve(spark=typed[0])  # Spark has the most forms, so it says whether this is a version at all.


VERSIONS = Parser(
    read_version,
    [b"580.95.05", b"r570", b"12.4", b"12.x", b"1.8.0", b"25.10", b"4.0.4", b"3.3.2.3.3.7190.0-91"],
    64,
    {"dots": (b"", b"1.", b"1"), "digits": (b"", b"9", b"")},
)


def as_file(kind, name, data):
    """In the working directory, which the tests make an empty one."""
    Path(name).write_bytes(data)
    return kind.read(name)


def edit(file, names):
    for name in names:
        file.put(name, "new")
        assert type(file)(file.path, file.data).get(name) == "new"
    file.put(names[0], None)


def read_site(data):
    site = as_file(Site, "site.xml", data)
    site.value("a"), yarn.addresses(site)
    edit(site, ["a", "added"])


ROOT = b'<configuration xmlns:xi="http://www.w3.org/2001/XInclude">', b"</configuration>"
A, B = (b"<property><name>%s</name><value>" % name for name in (b"a", b"b"))
END = b"</value></property>\n"
HADOOP_XML = Parser(
    read_site,
    [
        (REPO / "tests/standins/hadoop/node/conf/yarn-site.xml").read_bytes(),
        b'<?xml version="1.0"?>\n<!-- c -->\n'
        + (A + b"${b} &amp; <![CDATA[<]]>" + END + b'<xi:include href="other.xml"/>\n' + B + b"2" + END).join(ROOT),
        b'<property name="a" value="1"/>\r\n<property name="b" value="2" final="true"/>\r\n'.join(ROOT),
    ],
    16 * MIB,
    {
        "nesting": (ROOT[0], b"<a>", b"", b"</a>", ROOT[1]),
        "properties": (ROOT[0], A + b"1" + END, ROOT[1]),
        "long tag": (ROOT[0] + b"<a", b" ", b"/>" + ROOT[1]),
        "references": (ROOT[0] + A + b"${b}" * 1000 + END + B, b"x", END + ROOT[1]),
        "includes itself": (ROOT[0], A + b"1" + END, b'<xi:include href="site.xml"/>' + ROOT[1]),
        "namespace": (ROOT[0] + b'<a xmlns="', b"n", b'">', b"<b/>", b"</a>" + ROOT[1]),
        "default attribute": (b'<!DOCTYPE a [<!ATTLIST b c CDATA "', b"x", b'">]>' + ROOT[0], b"<b/>", ROOT[1]),
        "entities": (b"<!DOCTYPE a [" + BOMB + b"]>" + ROOT[0], b"&e12;", ROOT[1]),
    },
)

EXECUTOR_CFG = Parser(
    lambda data: edit(
        as_file(ExecutorCfg, "executor.cfg", data), ["min.user.id", "gpu/module.enabled", "cgroups/root"]
    ),
    [b"group=yarn # of the NodeManager\nmin.user.id = 1000\nbanned.users=\n\n[gpu]\n  module.enabled=false\n"],
    16 * MIB,
    {"lines": (b"", b"min.user.id=1\n", b""), "spaces": (b"min.user.id=", b" ", b"1", b" ", b"#")},
)

DEEP = {"nested lists": (b"", b"[", b"", b"]", b""), "nested objects": (b"[", b'{"a":', b"1", b"}", b"]")}
JSON = {**DEEP, "digits": (b"[", b"9", b"]")}


def read_spark(data):
    with answering(data):
        [node.idle for node in spark.parse(spark.fetch(URL), {"10.0.0.2": "a"}).nodes]


GPUS = {"gpu": {"name": "gpu", "addresses": ["0"]}}
WORKER = {"host": "10.0.0.2", "state": "ALIVE", "cores": 4, "coresused": 1, "coresfree": 3, "memoryfree": 512}
SPARK = Parser(
    read_spark,
    [
        as_json(
            {
                "status": "ALIVE",
                "workers": [
                    WORKER | {"resources": GPUS, "resourcesused": GPUS},
                    WORKER | {"host": "b", "state": "DEAD"},
                ],
                "activeapps": [{"id": "app-1", "name": "pi", "user": "ann", "state": "RUNNING"}],
                "activedrivers": [{"id": "driver-1", "state": "SUBMITTED"}],
            }
        )
    ],
    64 * MIB,
    {
        **JSON,
        "workers": (b'{"status":"ALIVE","activeapps":[],"workers":[', as_json(WORKER) + b",", as_json(WORKER) + b"]}"),
    },
)


def read_yarn(data):
    with answering(data):
        yarn.await_gpus(yarn.ResourceManagers([URL], "ann"), {}, {"a": ["a"]}, 0)


AMOUNTS = {"resourceInformations": {"resourceInformation": [{"name": "vcores", "value": 2}]}}
ENTRY = {"id": "a.b:1", "nodeHostName": "a.b", "state": "RUNNING", "lastHealthUpdate": 1, "numContainers": 1}
YARN = Parser(
    read_yarn,
    [
        as_json(
            {
                "nodes": {"node": [ENTRY, ENTRY | dict.fromkeys(["usedResource", key], AMOUNTS)]},
                "apps": {"app": [{"id": "application_1", "name": "pi", "user": "ann", "state": "RUNNING"}]},
            }
        )
        for key in ("totalResource", "availableResource")
    ],
    64 * MIB,
    {**JSON, "nodes": (b'{"apps":null,"nodes":{"node":[', as_json(ENTRY) + b",", as_json(ENTRY) + b"]}}")},
)


def read_ads(data):
    with patch.object(subprocess, "run", lambda argv, **_: subprocess.CompletedProcess(argv, 0, data, b"")):
        htcondor.read(with_jobs=True)
        views.nodelist(ads.slots()), views.jview(ads.jobs(), ads.slots())


# Both tools get the same answer, so each ad is a slot and a job at once.
AD = {
    "Name": "slot1@a",
    "Machine": "a",
    "GpufleetHost": "a",
    "MTYPE": "T4",
    "SlotType": "Partitionable",
    "State": "Unclaimed",
    "Activity": "Idle",
    "LoadAvg": 0.5,
    "Cpus": 1,
    "TotalSlotCpus": 2.0,
    "GPUs": 1,
    "TotalSlotGPUs": 2,
    "TotalMemory": 2048,
    "JobId": "7.0",
    "ClusterId": 7,
    "ProcId": 0,
    "Owner": "ann",
    "Cmd": "/bin/a",
    "JobStatus": 2,
    "Iwd": "/a",
    "RemoteHost": "slot1@a",
    "RemoteWallClockTime": 1.0,
    "JobCurrentStartDate": 1,
    "ServerTime": 2,
    "RequestGPUs": 1,
    "Requirements": '/Expr(MTYPE == "T4")/',
}
ADS = Parser(
    read_ads,
    [as_json([AD, AD | {"Name": "slot2@b", "Machine": "b", "ProcId": 1, "JobStatus": 5, "HoldReason": "why"}])],
    256 * MIB,
    {**JSON, "lists": (b"", b"[]\n", b""), "ads": (b"[", as_json(AD) + b",", as_json(AD) + b"]")},
)

CHECKSUMS = Parser(
    lambda data: checksum.parse_checksum(data.decode(errors="replace")),
    [
        b"sha256:" + b"a1" * 32,
        b"b2" * 64 + b"  spark.tgz\n",
        b"spark.tgz: " + b"C3D4E5F6 " * 8 + b"\n" + b" 0A1B2C3D" * 8,
    ],
    4096,
    {"digits": (b"", b"a", b"x"), "colons": (b"", b": ", b"")},
)

PARSERS = {
    "nvidia-smi": NVIDIA_SMI,
    "Tracker": TRACKER,
    "versions": VERSIONS,
    "Hadoop XML": HADOOP_XML,
    "container-executor.cfg": EXECUTOR_CFG,
    "Spark": SPARK,
    "YARN": YARN,
    "HTCondor": ADS,
    "checksums": CHECKSUMS,
}
