# Joins the standard streams to host $2 and port $3, through the proxy on port $1 of the loopback.
exec 3<>"/dev/tcp/127.0.0.1/$1" || exit
printf 'CONNECT %s:%s HTTP/1.1\r\nHost: %s\r\n\r\n' "$2" "$3" "$2" >&3
read -r _ status reason <&3
if [ "$status" != 200 ]; then
	echo "$2:$3: $reason" >&2
	exit 1
fi
read -r _ <&3
cat <&0 >&3 &
cat <&3
kill $! 2>/dev/null
exit 0
