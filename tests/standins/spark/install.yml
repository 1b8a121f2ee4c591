---
# Makes a lab node look as if it had a Spark that gpufleet did not install. Include this as root, and see vars.yml.
#   standin_spark: {version: "3.5.5"}, or {version: "3.3.2.3.3.7190.0-91", cloudera: true}
- name: Lay out Spark
  vars:
    standin_parcel: /opt/cloudera/parcels/SPARK3
    standin_cloudera: "{{ standin_spark.cloudera | default(false) }}"
    standin_home: "{{ standin_parcel ~ '/lib/spark3' if standin_cloudera | bool else '/opt/spark' }}"
    standin_commands: "{{ 'spark3-shell spark3-submit pyspark3' if standin_cloudera | bool else 'spark-shell spark-submit pyspark spark-sql' }}"
    standin_bin: "{{ standin_parcel if standin_cloudera | bool else standin_home }}/bin"
  ansible.builtin.shell: |
    mkdir -p {{ standin_home }}/bin {{ standin_home }}/jars {{ standin_home }}/conf {{ standin_bin }}
    touch {{ standin_home }}/jars/spark-core_2.12-{{ standin_spark.version }}.jar
    cat > {{ standin_home }}/bin/spark-class
    chmod 755 {{ standin_home }}/bin/spark-class
    cp {{ standin_home }}/bin/spark-class {{ standin_home }}/bin/spark-submit
    for name in {{ standin_commands }}; do
      cp {{ standin_home }}/bin/spark-class {{ standin_bin }}/$name
      ln -sf {{ standin_bin }}/$name /usr/bin/$name
    done
  args:
    stdin: "{{ lookup('ansible.builtin.file', 'spark-shell') }}"
  changed_when: true

- name: Make a folder on the controller
  ansible.builtin.file:
    path: "{{ lookup('ansible.builtin.env', 'HOME') }}/.cache/gpufleet/standin-jars"
    state: directory
    mode: "0755"
  delegate_to: localhost
  vars:
    ansible_become: false

- name: Leave a stand-in plugin on the controller
  ansible.builtin.copy:
    content: stand-in
    dest: "{{ lookup('ansible.builtin.env', 'HOME') }}/.cache/gpufleet/standin-jars/rapids-4-spark_2.12-25.04.0.jar"
    mode: "0644"
  delegate_to: localhost
  vars:
    ansible_become: false
