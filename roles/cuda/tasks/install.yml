---
- name: Download while the packages install
  ansible.builtin.import_tasks: start_download.yml

- name: Install the host compiler and what the runfile needs
  gpufleet.cluster.packages:
    names: "{{ __cuda.packages }}"

- name: Download the CUDA runfile
  gpufleet.cluster.artifact:
    request: "{{ __cuda.runfile }}"
  register: __cuda_download
  when: __cuda.runfile is mapping

- name: Set the toolkit up and compile a kernel with it
  gpufleet.cluster.cuda_toolkit:
    home: "{{ __cuda.home }}"
    version: "{{ __cuda.version }}"
    runfile: "{{ __cuda_download.path | default(omit) }}"
    tmpdir: "{{ __cuda.tmpdir or omit }}"
    compiler: "{{ __cuda.compiler or omit }}"
    link: "{{ __cuda_link | default(omit) }}"

- name: Remove the runfile
  ansible.builtin.file:
    path: "{{ __cuda.spent }}"
    state: absent
  when: __cuda.spent is string
