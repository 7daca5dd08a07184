# tokenmill run --profile profiles/slurm
# These add to profiles/default. The project must be on a file system that the nodes share.
executor: slurm
jobs: 32
latency-wait: 60
default-resources:
  runtime: 240  # minutes
  # slurm_partition: compute
  # slurm_account: my-project

# For a cluster without accounting, where `sacct` hangs. Remove both if yours asks for an account.
slurm-no-account: true
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
