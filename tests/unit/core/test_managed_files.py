"""The survey's comparison of files against the module's own, and what is shown of a file that changes."""

import getpass
import grp
import os
from types import SimpleNamespace

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core import files, masking
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.collectors import managed as collector
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.managed import differences
from gpufleet.cli.terminal import change_line
from gpufleet.results import Change

OWN = {"owner": getpass.getuser(), "group": grp.getgrgid(os.getgid()).gr_name}
PATTERNS = (r"(?<=^secret=).+",)
DAMAGE = {
    "none": lambda folder: None,
    "edited": lambda folder: (folder / "file").write_text("secret=planted\nmore\n"),
    "another secret": lambda folder: (folder / "file").write_text("secret=other\n"),
    "line ends": lambda folder: (folder / "file").write_bytes(b"secret=planted\r\n"),
    "deleted": lambda folder: (folder / "file").unlink(),
    "opened": lambda folder: (folder / "file").chmod(0o644),
    "folder opened": lambda folder: (folder / "folder").chmod(0o777),
    "link deleted": lambda folder: (folder / "link").unlink(),
    "back again": lambda folder: (folder / "gpufleet-old").touch(),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_survey_finds_what_the_module_would_change_and_holds_no_secret(tmp_path, damage):
    folder = {"path": f"{tmp_path}/folder", "mode": "0750", **OWN}
    file = {"path": f"{tmp_path}/file", "secret_content": "secret=planted\n", "mode": "0600", **OWN}
    link, old = {"path": f"{tmp_path}/link", "target": "file"}, f"{tmp_path}/gpufleet-old"

    def steps():
        found = [files.directory_step(folder), files.file_step(file), files.link_step(link), files.removal_step(old)]
        return list(filter(None, found))

    for step in steps():
        step.apply()
    DAMAGE[damage](tmp_path)
    paths = [folder["path"], file["path"], link["path"], old]
    survey = collector.collect(SimpleNamespace(params={"key": "k"}), paths, secrets=PATTERNS)
    unknown = {**file, "secret_content": f"secret={masking.fingerprint('k', 'planted')}\n"}
    for wanted in (file, unknown):
        request = {"directories": [folder], "files": [wanted], "links": [link], "absent_paths": [old]}
        found = [item.what for item in differences(request, survey, "k", PATTERNS)]
        assert found == [step.change.what for step in steps()] and bool(found) == (damage != "none")
    assert "planted" not in str(survey)


def test_a_path_that_was_not_surveyed_counts_as_different():
    assert differences({"absent_paths": ["/a"]}, {"paths": {}, "units": {}}, "k", ())


def test_a_plan_shows_the_lines_that_change():
    change = masking.file_change("/a.conf", "same\ncores=2\n", "same\ncores=4\nnew=1\n")
    assert change_line(Change(*change)).plain == "~ /a.conf\n    - cores=2\n    + cores=4\n    + new=1"
    assert masking.file_change("/a", "", "line\n" * 100).after.endswith("(and 80 more lines)\n")


@pytest.mark.parametrize(
    "line",
    [
        "spark.authenticate.secret=planted",
        "spark.hadoop.fs.azure.account.key.a=planted",
        "spark.jdbc=jdbc:postgresql://db/a?user=planted",
        "spark.driver.extraJavaOptions=-Dpassword=planted",
        "    <value>planted</value>",
        "eyJplanted.a.b",
        "spark.executorEnv.ANY_NAME=planted",
        "# planted",
        "baseurl=https://ann:planted@example.org/a",
    ],
)
def test_no_secret_of_a_private_file_is_shown_coming_or_going(line):
    before, after = f"cores=2\n{line}-old\n", f"cores=4\n{line}\n"
    change, diff = masking.file_change("/a", before, after, True), masking.file_diff("/a", before, after, True)
    assert "planted" not in f"{change}{diff}" and "cores=4" in change.after and "(changed)" in diff["after"]


def test_new_files_get_the_policys_selinux_context(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(files, "SELINUX", str(tmp_path))
    monkeypatch.setattr(files.shutil, "which", lambda name, path: name)
    monkeypatch.setattr(files, "execute", calls.append)
    files.write({"path": f"{tmp_path}/a", "mode": "0644", **OWN}, b"")
    assert calls == [["restorecon", f"{tmp_path}/a"]]
