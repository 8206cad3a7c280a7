# The commands go through a shell with each word quoted: the command module would expand $ and ~.
- name: Begin afresh
  ansible.builtin.set_fact:
    gpuready_trouble: {}
    gpuready_setup: {}
    gpuready_report: {}
    gpuready_errors: ""

- name: Work on the host
  ignore_unreachable: true
  timeout: "{{ gpuready_time_limit | int }}"
  block:
    - name: Make gpuready's folder
      ansible.builtin.file:
        path: "{{ gpuready_folder }}"
        state: directory
      register: gpuready_place

    - name: Copy gpuready, and the bundle or the lock
      ansible.builtin.copy:
        src: "{{ item.from }}"
        dest: "{{ gpuready_place.path }}/{{ item.to }}"
        mode: "{{ item.mode }}"
      loop:
        - { from: "{{ gpuready_program }}", to: gpuready, mode: "0755" }
        - { from: "{{ gpuready_bundle }}", to: bundle.zip, mode: "0600" }
        - { from: "{{ gpuready_lock }}", to: gpuready.lock, mode: "0600" }
      loop_control:
        label: "{{ item.to }}"
      when: gpuready_place is reachable and item.from | length > 0
      register: gpuready_copies

    - name: See whether gpuready can run there
      ansible.builtin.set_fact:
        gpuready_trouble: >-
          {{ {'kind': 'unreachable', 'message': gpuready_place.msg | default(gpuready_copies.msg)}
             if gpuready_place is unreachable or gpuready_copies is unreachable
             else {'kind': 'skipped'} if ansible_check_mode and gpuready_copies is changed
             else {} }}

    - name: Set up the environment
      ansible.builtin.shell:
        cmd: "{{ ([gpuready_place.path ~ '/gpuready'] + words + files) | map('quote') | join(' ') }}"
      vars:
        words: "{{ ['plan' if ansible_check_mode else 'setup', '--yes', '--json'] + gpuready_setup_arguments }}"
        files: >-
          {{ ['--from-bundle', gpuready_place.path ~ '/bundle.zip'] if gpuready_bundle
             else ['--lock', gpuready_place.path ~ '/gpuready.lock'] if gpuready_lock else [] }}
      when: gpuready_action == 'setup' and not gpuready_trouble
      check_mode: false
      register: gpuready_ran
      # Hosts that share a home folder take turns.
      until: gpuready_ran.stdout | default('') is not search('"id":."locked"')
      retries: "{{ gpuready_time_limit | int // 5 }}"
      delay: 5
      changed_when: gpuready_ran.stdout | default('') is search('"actions":.\\[\\n')
      failed_when: gpuready_ran.stdout | default('') is not match('[{]')

    - name: Keep what setup said
      ansible.builtin.set_fact:
        gpuready_setup: "{{ gpuready_ran.stdout | default('{}') | from_json }}"
        gpuready_trouble: >-
          {{ {'kind': 'unreachable', 'message': gpuready_ran.msg}
             if gpuready_ran is unreachable else gpuready_trouble }}

    - name: Make the host's report
      ansible.builtin.shell:
        cmd: "{{ ([gpuready_place.path ~ '/gpuready'] + words + about) | map('quote') | join(' ') }}"
      vars:
        words: >-
          {{ ['report', '--named', '--json', '--proof',
              'full' if gpuready_action == 'verify' else 'native'] + gpuready_report_arguments }}
        about: >-
          {{ [] if gpuready_action != 'setup'
             else ['--python', gpuready_setup.environment.python] if 'environment' in gpuready_setup
             else ['--no-python'] }}
      when: not gpuready_trouble
      check_mode: false
      register: gpuready_ran
      changed_when: false
      failed_when: gpuready_ran.stdout | default('') is not match('[{]')

    - name: Keep the report
      ansible.builtin.set_fact:
        gpuready_report: "{{ gpuready_ran.stdout | default('{}') | from_json }}"
        gpuready_errors: "{{ gpuready_ran.stderr | default('') }}"
        gpuready_trouble: >-
          {{ {'kind': 'unreachable', 'message': gpuready_ran.msg}
             if gpuready_ran is unreachable else gpuready_trouble }}
  rescue:
    - name: Keep what went wrong
      ansible.builtin.set_fact:
        gpuready_trouble:
          kind: "{{ 'slow' if 'timedout' in ansible_failed_result else 'failed' }}"
          message: >-
            {{ ansible_failed_result.stderr | default(ansible_failed_result.module_stderr | default(''), true) }}
            {{ ansible_failed_result.results | default([ansible_failed_result])
               | selectattr('msg', 'defined') | map(attribute='msg') | join(' ') }}

- name: Save the host's answer on the control machine
  delegate_to: localhost
  become: false
  check_mode: false
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_remote_tmp: "{{ lookup('config', 'DEFAULT_LOCAL_TMP') }}"
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  block:
    - name: Make the folder for the reports
      ansible.builtin.file:
        path: "{{ gpuready_reports }}"
        state: directory
      changed_when: false

    - name: Write the answer
      ansible.builtin.copy:
        dest: "{{ gpuready_reports }}/{{ inventory_hostname | urlencode | replace('/', '%2F') }}.json"
        content: >-
          {{ {'gpuready': 'answer', 'format': 1, 'host': inventory_hostname,
              'trouble': gpuready_trouble, 'setup': gpuready_setup, 'report': gpuready_report,
              'errors': gpuready_errors} | to_json }}
      changed_when: false

- name: Fail a host that is not ready
  ansible.builtin.fail:
    msg: "To see why: gpuready doctor --from {{ gpuready_reports | quote }}"
  when:
    - gpuready_fails | bool
    - >-
      gpuready_trouble.kind | default('skipped') != 'skipped'
      or 'error' in gpuready_setup or 'error' in gpuready_report
      or gpuready_setup.plan | default(true) is none
      or (gpuready_setup.findings | default([]) + gpuready_report.findings | default([]))
         | selectattr('severity', 'eq', 'error') | list | length > 0
