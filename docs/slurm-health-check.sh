#!/bin/sh
# For Slurm's HealthCheckProgram: drains a node whose driver or GPU fails, with the cause as its
# reason. It never resumes a node. In slurm.conf:
#
#   HealthCheckProgram=/usr/local/sbin/slurm-health-check.sh
#   HealthCheckInterval=600
#   HealthCheckNodeState=IDLE
#
# Slurm starts it as root without PATH or HOME, kills it after 60 s and ignores its exit code.
PATH=/usr/local/bin:/usr/bin:/bin
export PATH

result=$(timeout -k 2 50 gpuready verify --native --require-gpu --json --lang en)
case $? in
  0) exit 0 ;;
  124 | 137) cause=step-timed-out ;;
  1)
    # The first error that is the node's own. A job may have started meanwhile, and jobs bring their
    # own cuBLAS and cuDNN. gpuready prints each field of a finding on a line of its own.
    cause=$(printf '%s\n' "$result" | awk -F '"' '
      $2 == "id" { id = $4 }
      $2 == "severity" { severity = $4 }
      $2 == "subject" && severity == "error" && $4 !~ /^(cublas|cudnn)$/ &&
        id !~ /^(gpu-busy|gpu-out-of-memory)$/ { print id; exit }')
    ;;
  # gpuready itself could not run, which says nothing of the GPU.
  *) exit 1 ;;
esac

[ -n "$cause" ] || exit 0
scontrol update nodename="${SLURMD_NODENAME:-$(hostname -s)}" state=drain reason="gpuready: $cause"
