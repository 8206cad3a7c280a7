# check, setup or verify, as for "gpuready fleet".
gpuready_action: check

# The Linux program on the control machine, and the folder that it is copied to on each host.
gpuready_program: "{{ lookup('pipe', 'command -v gpuready') }}"
gpuready_folder: ~/.local/opt/gpuready

# More words, such as an environment's name: for "gpuready setup", and for the "gpuready report"
# of check and verify.
gpuready_setup_arguments: []
gpuready_report_arguments: []

# A bundle or a lock on the control machine, which is copied to each host and installed.
gpuready_bundle: ""
gpuready_lock: ""

# The seconds that one task may take on one host.
gpuready_time_limit: 7200

# Gets a file for each host. "gpuready doctor --from FOLDER" sums them up.
gpuready_reports: "{{ playbook_dir }}/gpuready-reports"

# Whether a host that could not be checked, or whose setup or proof failed, fails the play.
gpuready_fails: true
