"""The planning of the role nvidia_driver."""
