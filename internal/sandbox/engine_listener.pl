# Listens on a container's loopback, and relays each connection over the standard streams.
# A frame is a connection's number, a length, and that many bytes. No bytes means that it has closed.
# It loads no module, since small images have none; the numbers are Linux's.
my ($port, $ready) = @ARGV;
my (%socket, %pending, %closing, $in, $out, $count);
$SIG{PIPE} = 'IGNORE';
sub never_block { fcntl($_[0], 4, 2048) }
sub drop { my $id = shift; close delete $socket{$id}; delete $pending{$id}; delete $closing{$id}; $out .= pack('N N', $id, 0) }

socket(my $listener, 2, 1, 0) or die "socket: $!\n";
setsockopt($listener, 1, 2, 1);
bind($listener, pack('S n C4 x8', 2, $port, 127, 0, 0, 1)) && listen($listener, 128) or die "listening on port $port: $!\n";
never_block($_) for $listener, \*STDOUT;
open(my $mark, '>', $ready) or die "$ready: $!\n";

while (1) {
	my ($readable, $writable) = ('', '');
	vec($readable, $_, 1) = 1 for 0, fileno $listener;
	vec($writable, 1, 1) = 1 if length $out;
	for my $id (keys %socket) {
		vec($readable, fileno $socket{$id}, 1) = 1 if length($out) < 1 << 20;
		vec($writable, fileno $socket{$id}, 1) = 1 if length $pending{$id} || $closing{$id};
	}
	select($readable, $writable, undef, undef) > 0 or next;
	substr($out, 0, syswrite(STDOUT, $out) || 0, '') if vec($writable, 1, 1);
	for my $id (keys %socket) {
		my ($client, $data) = ($socket{$id}, '');
		substr($pending{$id}, 0, syswrite($client, $pending{$id}) || 0, '') if vec($writable, fileno $client, 1);
		if ($closing{$id} && !length $pending{$id}) {
			drop($id);
		} elsif (vec($readable, fileno $client, 1)) {
			if (sysread($client, $data, 32768)) { $out .= pack('N N/a', $id, $data) } else { drop($id) }
		}
	}
	if (vec($readable, 0, 1)) {
		sysread(STDIN, $in, 65536, length $in) or exit;
		while (length($in) >= 8 && length($in) >= 8 + unpack('x4 N', $in)) {
			my ($id, $data) = unpack('N N/a', $in);
			substr($in, 0, 8 + length $data, '');
			next unless $socket{$id};
			$pending{$id} .= $data;
			$closing{$id} = 1 unless length $data;
		}
	}
	if (vec($readable, fileno $listener, 1) && accept(my $client, $listener)) {
		never_block($client);
		($socket{++$count}, $pending{$count}) = ($client, '');
	}
}
