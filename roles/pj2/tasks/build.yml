---
- name: Learn the checksum of a first download  # noqa: run-once[task] One host's download binds all the others.
  gpufleet.cluster.artifact:
    request: "{{ __pj2.build.download }}"
    first_use: true
  run_once: true
  when: __pj2.build.checksum is none
  register: __pj2_first

- name: Get the archive
  gpufleet.cluster.artifact:
    request: "{{ __pj2.build.download }}"
    checksum: "{{ __pj2.build.checksum or __pj2_first.checksum }}"
  when: __pj2.build.download is mapping

- name: Look into the archive
  gpufleet.cluster.pj2_archive:
    origin: "{{ __pj2.build.origin }}"
    version: "{{ __pj2.build.version | default(omit, true) }}"
  register: __pj2_contents

- name: Provide the compilers for the bridge and the kernels
  when: __pj2_contents.source and __pj2.build.gpu is mapping
  block:
    - name: Install gcc
      gpufleet.cluster.packages:
        names: "{{ __pj2.compilers }}"

    - name: Install a CUDA toolkit
      ansible.builtin.include_role:
        name: gpufleet.cluster.cuda
      when: pj2_install_cuda | gpufleet.cluster.flag and __pj2.build.lacks_cuda and pj2_cuda_home == '/usr/local/cuda'

- name: Patch and compile
  gpufleet.cluster.pj2_build:
    archive: "{{ __pj2.build.archive }}"
    origin: "{{ __pj2.build.origin }}"
    folder: "{{ __pj2.build.folder }}"
    patches: "{{ __pj2_inputs.patches }}"
    java_home: "{{ __pj2.build.java_home }}"
    cuda_home: "{{ pj2_cuda_home }}"
    gpu: "{{ __pj2.build.gpu | default(omit, true) }}"
