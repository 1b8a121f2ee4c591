"""Documentation that the modules which drain a node share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  state:
    description: Whether the node is to take work. Only a node that gpufleet drained is returned.
    type: str
    choices: [drained, serving]
    required: true
  seconds:
    description: How long to wait for running work.
    type: int
    default: 3600
  kill:
    description: End the work that still runs after O(seconds).
    type: bool
    default: false
  for_upgrade:
    description: The node may reboot meanwhile, and only a drain that was made with this option is undone.
    type: bool
    default: false
"""
