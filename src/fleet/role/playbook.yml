- name: Run gpuready on every host, each at its own pace
  hosts: all
  gather_facts: false
  strategy: free
  roles:
    - gpuready
