import socket

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._pj2 import scheduler as pj2
from hypothesis import given, settings
from hypothesis import strategies as st
from standins.file_server import serve
from standins.pj2.modules import run_module

SEEDED = settings(derandomize=True, deadline=None, max_examples=200, database=None)


def row(*cells):
    return "\n".join(["<TR>", *(f'<TD ALIGN="left">&nbsp;{cell}&nbsp;</TD>' for cell in cells), "</TR>"])


def page(user="ann"):
    nodes = [row("Node"), row("a", "OK", "1 of 4", "0 of 2", "1 running, 0 pending", ""), row("b", "FAILED", *[""] * 4)]
    jobs = [row("Job"), row(7, user, "", "Running 3 sec", "1 running, 0 pending, 0 finished", "")]
    return "\n".join(["Parallel Java 2 v20190611", "<H3>Nodes</H3>", *nodes, "<H3>Jobs</H3>", *jobs, "</HTML>"])


def recorded(samples, name):
    return (samples / f"pj2/{name}.html").read_text()


def refusal(function, *arguments):
    with pytest.raises(Refusal) as caught:
        function(*arguments)
    return caught.value.problems[0]


def test_the_module_reads_a_recorded_cluster(samples):
    with serve({"summary": recorded(samples, "summary_job_queued").encode()}) as server:
        found = run_module("pj2_tracker_info", {"url": server.url, "_ansible_check_mode": True})
    assert [path for path, _ in server.requests] == ["/summary"]
    assert (found["changed"], found["release"]) == (False, "20180620")
    sizes = [(node["name"], node["state"], node["cores_used"], node["cores"], node["gpus"]) for node in found["nodes"]]
    assert sizes == [
        ("cpu1", "ready", 4, 4, 0),
        ("cpu2", "ready", 0, 2, 0),
        ("gpu1", "ready", 0, 4, 1),
        ("gpu2", "ready", 0, 8, 2),
    ]
    jobs = found["gpufleet"]["facts"]["scheduler"]["jobs"]
    assert [(job["id"], job["user"], job["state"]) for job in jobs] == [
        ("1", "pj2", "running"),
        ("2", "pj2", "waiting"),
    ]


@pytest.mark.parametrize(
    ("name", "statuses"),
    [
        ("summary_empty", {}),
        ("summary_launcher_stopped", {"cpu1": "OK", "gpu1": "OK", "gpu2": "OK"}),
        ("summary_launcher_failed", {"cpu1": "OK", "gpu1": "FAILED", "gpu2": "OK"}),
    ],
)
def test_recorded_states(samples, name, statuses):
    summary = pj2.parse(recorded(samples, name))
    assert {node.name: node.status for node in summary.nodes} == statuses and not summary.jobs
    assert pj2.parse(recorded(samples, name).replace("\n", "\r\n")) == summary


@pytest.mark.parametrize("name", ["tasks", "node_busy", "node_unknown", "job_running"])
def test_the_trackers_other_pages_are_no_summary(samples, name):
    assert refusal(pj2.parse, recorded(samples, name)).code == "scheduler_foreign"


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({}, "404"),
        ({"summary": b"<html>Spark Master</html>"}, "no tables"),
        ({"summary": b" " * (pj2.PAGE_LIMIT_MIB << 20) + page().encode()}, "larger than 8 MiB"),
    ],
    ids=["missing", "another program", "too large"],
)
def test_another_server_is_not_taken_for_a_tracker(files, why):
    with serve(files) as server:
        problem = refusal(pj2.read, server.url)
    assert problem.code == "scheduler_foreign" and why in problem.cause


@pytest.mark.parametrize(("module", "options"), [("pj2_tracker_info", {}), ("pj2_registration", {"name": "a"})])
def test_an_unreachable_tracker_is_named(module, options):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        found = run_module(module, {"url": url, **options})
    assert found["failed"] and f"The PJ2 Tracker at {url}/summary does not answer" in found["msg"]


@pytest.mark.parametrize(
    "url",
    ["head", " head:8080\n", "http://head:8080/", "http://head:8080/summary?btn=Refresh", "http://head:8080/tasks"],
)
def test_addresses_as_people_type_them(url):
    assert pj2.summary_url(url) == "http://head:8080/summary"


@pytest.mark.parametrize("url", ["http://head:20618", "head:20618", "file:///etc/passwd", "http://head:web", ""])
def test_the_job_port_and_other_bad_addresses_are_refused_without_a_connection(url):
    assert refusal(pj2.summary_url, url).code == "inventory_url"


def test_a_page_that_is_cut_anywhere_is_never_a_smaller_cluster():
    whole = page()
    assert len(pj2.parse(whole).nodes) == 2
    for length in range(len(whole)):
        refusal(pj2.parse, whole[:length])


@SEEDED
@given(st.lists(st.sampled_from(["</TD>", "</TR>", "<TR>", "&nbsp;", "<H3>Jobs</H3>", "FAILED", "&lt;", " ", "é"])))
def test_a_users_name_stays_text(parts):
    summary = pj2.parse(page("".join(parts)))
    assert [job.user for job in summary.jobs] == ["".join(parts)] and summary.nodes == pj2.parse(page()).nodes


@SEEDED
@given(st.lists(st.tuples(st.integers(0, len(page())), st.integers(0, 40), st.text(max_size=12)), max_size=4))
def test_a_damaged_page_is_read_or_refused(edits):
    text = page()
    for start, length, inserted in edits:
        text = text[:start] + inserted + text[start + length :]
    try:
        summary = pj2.parse(text)
    except Refusal as refused:
        assert refused.problems[0].code in ("scheduler_foreign", "scheduler_unreachable")
    else:
        assert len(summary.nodes) <= 2 and all(node.state in ("ready", "down") for node in summary.nodes)
