#!/usr/bin/python
"""Reads a Parallel Java 2 Tracker."""

DOCUMENTATION = r"""
module: pj2_tracker_info
short_description: Read the nodes and jobs of a Parallel Java 2 Tracker
description:
  - Reads the Tracker's summary page, of up to 8 MiB, without a proxy. It never connects to the job port.
  - A Launcher that was killed stays listed as ready for up to 45 s.
  - By default only the cluster's hosts can reach the page, so run this on one of them.
author: The gpufleet maintainers
options:
  url:
    description: The Tracker's web address, such as V(http://10.0.0.5:8080). V(10.0.0.5) means the same.
    type: str
    required: true
  timeout:
    description: Seconds to keep trying a Tracker that does not answer yet.
    type: int
    default: 0
"""

EXAMPLES = r"""
- name: Read the cluster
  gpufleet.cluster.pj2_tracker_info:
    url: http://10.0.0.5:8080
  register: tracker

- name: Name the nodes that have failed
  ansible.builtin.debug:
    msg: "{{ tracker.nodes | selectattr('state', 'eq', 'down') | map(attribute='name') }}"
"""

RETURN = r"""
release: {description: The Tracker's PJ2 release., returned: success, type: str, sample: "20190611"}
nodes:
  description: The nodes. All counts of one that is down are 0.
  returned: success
  type: list
  elements: dict
  contains:
    name: {description: The name that C(nodeName=) takes., type: str}
    state: {description: V(ready) or V(down)., type: str}
    status: {description: "The Tracker's own word for the state: V(OK) or V(FAILED).", type: str}
    cores: {description: The cores that it offers., type: int}
    cores_used: {description: The cores that tasks hold., type: int}
    gpus: {description: The GPUs that it offers., type: int}
    gpus_used: {description: The GPUs that tasks hold., type: int}
    running: {description: Its running tasks., type: int}
    pending: {description: The tasks that wait for this very node., type: int}
jobs:
  description: The jobs that have not ended.
  returned: success
  type: list
  elements: dict
  contains:
    id: {description: The job's number., type: str}
    user: {description: Who the job says submitted it., type: str}
    state: {description: V(running) or V(waiting)., type: str}
    running: {description: Its running tasks., type: int}
    pending: {description: Its waiting tasks., type: int}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import finish, reporting, result
from ..module_utils._core.scheduler import wait_for
from ..module_utils._pj2 import scheduler as pj2


def main() -> None:
    module = AnsibleModule(
        argument_spec={"url": {"required": True}, "timeout": {"type": "int", "default": 0}}, supports_check_mode=True
    )
    with reporting(module):
        url = pj2.summary_url(module.params["url"])
        if module.params["timeout"]:
            wait_for(lambda: pj2.read(url).as_reading(), module.params["timeout"])
        summary = pj2.read(url)
        finish(
            module,
            result(scheduler=summary.as_reading().as_fact()),
            release=summary.release,
            nodes=[dict(node._asdict()) for node in summary.nodes],
            jobs=[dict(job._asdict()) for job in summary.jobs],
        )


if __name__ == "__main__":
    main()
