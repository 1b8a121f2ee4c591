import hashlib
import os
import random
import ssl
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core import download
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.artifact import Artifact
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.checksum import parse_checksum
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from standins.file_server import serve

DATA = random.Random(1).randbytes(3 << 20)
SHA256 = hashlib.sha256(DATA).hexdigest()
SHA512 = hashlib.sha512(DATA).hexdigest()


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(download.time, "sleep", lambda seconds: None)


@pytest.fixture
def server():
    with serve({"big.bin": DATA}) as running:
        yield running


@pytest.fixture
def artifact(tmp_path):
    def make(*urls, **changes):
        asked = {"name": "big.bin", "checksum": SHA256, "urls": list(urls), "directory": str(tmp_path)}
        asked |= {"stall_seconds": 30, **dict.fromkeys(["seconds", "delivered", "on_controller", "ca"]), **changes}
        return Artifact(SimpleNamespace(params=asked))

    return make


def refusal(artifact):
    with pytest.raises(Refusal) as caught:
        artifact.obtain()
    assert not os.path.exists(artifact.path)
    return caught.value.problems[0]


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("faults", [[], ["cut"], [503, "cut"], ["stall"]])
def test_a_download_outlasts_passing_faults(server, artifact, faults, ranges):
    server.faults, server.ranges = list(faults), ranges
    wanted = artifact(f"{server.url}/big.bin", stall_seconds=1 if "stall" in faults else 30)
    wanted.obtain()
    assert Path(wanted.path).read_bytes() == DATA


def test_a_download_that_keeps_getting_further_is_not_given_up(server, artifact):
    server.faults = ["cut"] * 6
    artifact(f"{server.url}/big.bin").obtain()
    assert server.requests[1][1]["Range"] == f"bytes={len(DATA) // 2}-"
    assert len(server.requests) == 7


def test_a_server_that_never_gets_further_is_given_up(server, artifact):
    server.faults, server.ranges = ["cut"] * 50, False
    assert "only part of the file" in refusal(artifact(f"{server.url}/big.bin")).cause
    assert len(server.requests) == 3


def test_the_next_url_is_tried_and_all_are_named_without_credentials(server, artifact):
    private = server.url.replace("//", "//me:hunter2@")
    problem = refusal(artifact(f"{private}/one?token=abc", f"{server.url}/two"))
    assert problem.code == "download_failed"
    assert "/one" in problem.cause and "/two: HTTP 404" in problem.cause
    assert "hunter2" not in problem.cause and "abc" not in problem.cause
    assert server.requests[0][1]["Authorization"].startswith("Basic ")


def test_a_wrong_file_is_refused_and_not_kept(server, artifact):
    wanted = artifact(f"{server.url}/big.bin", checksum="0" * 64)
    assert refusal(wanted).code == "checksum_mismatch"
    assert not os.path.exists(wanted.part)


@pytest.mark.parametrize("where", ["part", "path"])
@pytest.mark.parametrize("junk", [b"junk", b"x" * (4 << 20)], ids=["short", "long"])
def test_damaged_leftovers_are_replaced(server, artifact, where, junk):
    wanted = artifact(f"{server.url}/big.bin")
    Path(getattr(wanted, where)).write_bytes(junk)
    wanted.obtain()
    assert Path(wanted.path).read_bytes() == DATA


def test_a_call_out_of_time_leaves_a_part_for_the_next(server, artifact):
    with pytest.raises(download.Unfinished) as caught:
        artifact(f"{server.url}/big.bin", seconds=-1).obtain()
    assert caught.value.total == len(DATA)
    artifact(f"{server.url}/big.bin").obtain()
    assert "Range" in server.requests[1][1]


def test_too_little_space_is_told_apart(server, artifact, monkeypatch):
    monkeypatch.setattr(download.shutil, "disk_usage", lambda path: SimpleNamespace(free=1 << 20))
    problem = refusal(artifact(f"{server.url}/big.bin"))
    assert problem.code == "disk_full"
    assert "1 MiB free, and 3 MiB more" in problem.cause


def test_a_private_authority_is_trusted_only_when_given(artifact, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serve({"big.bin": DATA}, tls=tls) as server:
        assert "gpufleet_ca_bundle" in refusal(artifact(f"{server.url}/big.bin")).cause
        assert artifact(f"{server.url}/big.bin", ca=certificate.read_text()).obtain().digest == SHA256


def wrapped(digest):
    groups = [digest[at : at + 8].upper() for at in range(0, len(digest), 8)]
    return "spark.tgz: " + " ".join(groups[:6]) + "\r\n    " + " ".join(groups[6:]) + "\r\n"


@pytest.mark.parametrize(
    "text", [SHA512, f"sha512:{SHA512}", f" SHA-512: {SHA512.upper()}\n", f"{SHA512}  spark.tgz\n", wrapped(SHA512)]
)
def test_checksums_are_read_as_publishers_write_them(text):
    assert parse_checksum(text) == ("sha512", SHA512)


@pytest.mark.parametrize("text", ["", "sha256:", SHA256[:-1], f"sha512:{SHA256}", "sha256:" + "g" * 64])
def test_a_partial_checksum_is_refused(text):
    with pytest.raises(Refusal, match="not a whole"):
        parse_checksum(text)


def test_a_server_that_only_claims_to_resume_is_not_asked_again_and_again(server, artifact):
    server.ranges = "claimed"
    with pytest.raises(download.Unfinished):
        artifact(f"{server.url}/big.bin", seconds=-1).obtain()
    assert artifact(f"{server.url}/big.bin", seconds=-1).obtain().digest == SHA256
