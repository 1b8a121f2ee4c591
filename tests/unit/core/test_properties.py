import subprocess

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import properties
from support.tools import apt_install

READER = """
public class Reader {
    public static void main(String[] arguments) throws Exception {
        var read = new java.util.Properties();
        read.load(new java.io.InputStreamReader(System.in, "UTF-8"));
        for (var name : read.stringPropertyNames()) {
            System.out.write((name + "\\0" + read.getProperty(name) + "\\0").getBytes("UTF-8"));
        }
        System.out.flush();
    }
}
"""


def test_java_reads_back_what_was_written(tmp_path):
    texts = {"a b=c:d": " lead", "#not.a.comment": "x\ny=1", "path": "C:\\new\\", "jinja": "{{ 1 }}", "é": "\t€\r"}
    typed = {"flag": True, "list": ["a", 2], "gone": None}
    apt_install("default-jdk-headless")
    (tmp_path / "Reader.java").write_text(READER)
    written = properties.render(texts | typed).encode()
    read = subprocess.run(["java", tmp_path / "Reader.java"], input=written, capture_output=True, check=True)
    words = read.stdout.decode().split("\0")[:-1]
    assert dict(zip(words[::2], words[1::2], strict=True)) == texts | {"flag": "true", "list": "a,2"}


def test_nested_yaml_is_refused():
    with pytest.raises(Refusal, match="whole dotted name"):
        properties.render({"spark": {"executor.memory": "1g"}})
