# A Slurm cluster of one node, in the folder $1. Run it in network and UTS namespaces of its own.
set -eu
cd "$1"
hostname localhost
ip link set lo up
# Slurm resolves no name on a host that has only 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
mkdir state spool
cat >slurm.conf <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$1/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MpiDefault=none
ReturnToService=2
SlurmdParameters=config_overrides
StateSaveLocation=$1/state
SlurmdSpoolDir=$1/spool
SlurmctldPidFile=$1/slurmctld.pid
SlurmdPidFile=$1/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
EOF
(umask 077 && head -c 128 /dev/urandom >munge.key)
export SLURM_CONF="$1/slurm.conf"
/usr/sbin/munged --foreground --force --key-file "$1/munge.key" --socket "$1/munge.socket" \
    --pid-file "$1/munge.pid" --seed-file "$1/munge.seed" >munge.log 2>&1 &
munge=$!
while [ ! -S munge.socket ]; do
    kill -0 $munge
    sleep 0.05
done
/usr/sbin/slurmctld -D >slurmctld.log 2>&1 &
controller=$!
/usr/sbin/slurmd -D >slurmd.log 2>&1 &
node=$!
trap 'kill $node $controller; wait $node $controller; kill $munge' TERM
touch started
wait
