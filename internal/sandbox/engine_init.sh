# The first process of a container. $processes, $disk in bytes and $idle in milliseconds are set above.
# The engine's own limits only make a command fail, so a watcher ends the whole run and says why.
end() {
	: >"/.fixmine/$1"
	kill -9 -1
	exit
}

# field NAME FILE... sets $value from the first of the cgroup's files that exists.
field() {
	name=$1 value=0
	shift
	for file; do
		[ -r "/sys/fs/cgroup/$file" ] || continue
		while read -r first second; do
			if [ -z "$name" ]; then value=$first; elif [ "$first" = "$name" ]; then value=$second; fi
		done <"/sys/fs/cgroup/$file"
		return
	done
}

# check starts no process, so it works when none can be.
check() {
	field "" pids.current pids/pids.current
	[ "$value" -le "$processes" ] || end process
	field max pids.events pids/pids.events
	[ "$value" = 0 ] || end process
	field oom_kill memory.events memory/memory.oom_control
	[ "$value" = 0 ] || end memory
}

check_disk() {
	written=0
	for file in /proc/[0-9]*/io; do
		while read -r name value; do
			case $name in
			write_bytes:) written=$((written + value)) ;;
			cancelled_write_bytes:) written=$((written - value)) ;;
			esac
		done <"$file"
	done
	[ "$written" -le "$disk" ] || end disk
}

watch() {
	used=0 quiet=0
	trap check EXIT # A shell that cannot fork ends.
	while :; do
		sleep 0.2
		check
		[ "$disk" = 0 ] || check_disk
		field usage_usec cpu.stat
		now=$((value / 1000))
		field "" cpuacct/cpuacct.usage
		now=$((now + value / 1000000)) quiet=$((quiet + 200))
		if [ "$now" = 0 ] || [ $((now - used)) -gt $((idle / 25)) ]; then used=$now quiet=0; fi
		[ "$idle" = 0 ] || [ "$quiet" -le "$idle" ] || end idle
	done
}

exec 3>&2 2>/dev/null
trap : INT QUIT
watch </dev/null >/dev/null 3>&- &
(
	exec 2>&3 3>&-
	. /.fixmine/command
)
code=$?
check
exit $code
