# Starts a Docker engine of the checks' own, until the calling script ends, and sets
# Podman up for a machine without systemd. Source it after install.sh.
engine=$(mktemp -d)
as_root setsid dockerd --bridge=none --iptables=false --group "$(id -gn)" --data-root "$engine/data" --exec-root "$engine/run" \
  --pidfile "$engine/pid" --host "unix://$engine/socket" >"$engine/log" 2>&1 </dev/null &
export DOCKER_HOST="unix://$engine/socket" CONTAINERS_CONF="$engine/containers.conf"

stop_engine() {
  as_root kill "$(cat "$engine/pid")" || true
  wait
  as_root umount "$engine/run/netns/default" 2>/dev/null || true
  as_root rm -rf "$engine" || true
}
at_exit stop_engine

cat >"$CONTAINERS_CONF" <<CONF
[containers]
default_ulimits = []
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
CONF

for _ in $(seq 60); do docker info >/dev/null 2>&1 && break || sleep 1; done
docker info >/dev/null || { cat "$engine/log"; exit 1; }
