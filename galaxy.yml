---
namespace: gpufleet
name: cluster
version: 0.2.0
readme: README.md
description: Turn bare machines into working GPU clusters, with pinned versions and a closing job that proves them.
authors:
  - The gpufleet maintainers
license:
  - GPL-3.0-or-later
tags: [infrastructure, linux, nvidia, gpu, cuda, spark]
build_ignore:
  - ".*"
  - "*.tar.gz"
  - ansible.cfg
  - aws_ec2.yml
  - benchmarks
  - collections
  - dist
  - group_vars
  - molecule
  - pyproject.toml
  - python_driver
  - scripts
  - site.yml
  - tests
