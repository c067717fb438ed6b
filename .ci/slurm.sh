# Starts a Slurm of one node on the loopback, from Debian's packages, until the calling script
# ends. It has its own folder, key and ports, and touches no other cluster. Source it after install.sh.
cluster=$(mktemp -d /var/tmp/slurm.XXXXXX)
chmod 755 "$cluster"
node=$(hostname -s)
port=$((20000 + RANDOM % 10000))
export SLURM_CONF="$cluster/slurm.conf" FIXMINE_TEST_SLURM=1
cat >"$SLURM_CONF" <<CONF
ClusterName=checks
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$cluster/munge.socket
SlurmUser=root
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$node NodeAddr=127.0.0.1 CPUs=4 RealMemory=4000
PartitionName=checks Nodes=$node Default=YES State=UP
CONF

as_root mungekey --create --keyfile "$cluster/munge.key"
as_root munged --force --socket "$cluster/munge.socket" --key-file "$cluster/munge.key" \
  --pid-file "$cluster/munged.pid" --log-file "$cluster/munged.log" --seed-file "$cluster/munged.seed"
as_root slurmctld -f "$SLURM_CONF" -L "$cluster/slurmctld.log"
as_root slurmd -f "$SLURM_CONF" -L "$cluster/slurmd.log"

stop_cluster() {
  for daemon in slurmd slurmctld munged; do as_root kill "$(cat "$cluster/$daemon.pid")" || true; done
  sleep 1
  as_root rm -rf "$cluster" || true
}
at_exit stop_cluster

for _ in $(seq 60); do [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ] && break || sleep 1; done
[ "$(sinfo --noheader --format=%t)" = idle ] || { as_root tail "$cluster"/*.log; exit 1; }
