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
  *)
    # Findings come before steps, and the root cause is the first of them.
    first() { printf '%s\n' "$result" | sed -n "s/^      \"$1\": \"\(.*\)\",\$/\1/p" | head -n 1; }
    cause=$(first id)
    # A job may have started meanwhile, and jobs bring their own cuBLAS and cuDNN.
    case $cause in gpu-busy | gpu-out-of-memory) exit 0 ;; esac
    case $(first subject) in cublas | cudnn) exit 0 ;; esac
    ;;
esac

# Without a cause gpuready itself could not run, which says nothing of the GPU.
[ -n "$cause" ] || exit 1
scontrol update nodename="${SLURMD_NODENAME:-$(hostname -s)}" state=drain reason="gpuready: $cause"
