#!/usr/bin/env bash
# Runs the sample on a one-node Slurm, in partitions, and locally as single jobs, and checks that the
# artifacts are equal. An argument names the last stage to run.
#
# Needs root, `pip install '.[slurm]'`, and Debian's slurmctld, slurmd, slurm-client, munge and
# iproute2. Slurm lives in namespaces of its own, where loopback is the only network, and ends with
# this script.
set -euo pipefail

if [ "${1:-}" != inside ]; then
    exec unshare --net --uts --mount --pid --fork --mount-proc --kill-child "$0" inside "$@"
fi
shift

work=$(mktemp -d)
trap 'cd / && rm -rf "$work"' EXIT
chmod 755 "$work"
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # with 127.0.0.1 alone, the resolver finds no IPv4 at all

# srun inside a job reads the default path, whatever SLURM_CONF says.
mount -t tmpfs none /etc/slurm
cat > /etc/slurm/slurm.conf <<CONF
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
$(slurmd -C | head -n 1) NodeAddr=127.0.0.1
PartitionName=all Nodes=ALL Default=YES
CONF
mungekey --create --keyfile "$work/munge.key"
munged --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munged.pid" --log-file "$work/munged.log" --seed-file "$work/munged.seed"
mkdir "$work/state" "$work/spool"
slurmctld
slurmd
timeout 60 srun true

export HF_HUB_OFFLINE=1
cd "$work"
tokenmill init cluster
tokenmill init local
sed -i 's/slice_mb: 1000/slice_mb: 0.03/' {cluster,local}/params.yaml  # the wiki in two slices
sed -i 's/partition_mb: 8000/partition_mb: 0.07/' cluster/params.yaml  # two jobs per phase
(cd cluster && tokenmill run "$@" --profile profiles/slurm)
(cd local && tokenmill run "$@")
diff --recursive --exclude benchmark cluster/data local/data
echo "$(grep -c 'JobId=.* done' slurmctld.log) Slurm jobs; the artifacts equal the local run's"
