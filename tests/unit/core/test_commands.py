import sys
from types import SimpleNamespace

from ansible_collections.gpufleet.cluster.plugins.module_utils._core.commands import attempt


def test_a_list_as_long_as_apts_does_not_pass_through_ansibles_quadratic_reader():
    module = SimpleNamespace(get_bin_path=lambda name: name)  # It has no run_command.
    status, said = attempt(module, [sys.executable, "-c", "print('x' * (56 << 20))"])
    assert (status, len(said)) == (0, (56 << 20) + 1)
