package setup

import (
	"fmt"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

const (
	// readySeconds is how long a service has to answer.
	readySeconds = 60
	// NotReadyFile, in the exchange directory, says that the command never started.
	NotReadyFile = "not-ready"
	// NotReadyCode is the exit code in that case.
	NotReadyCode = 125
)

// WithServices returns a command that starts the services, waits for each, and
// becomes argv. They end with the sandbox.
func WithServices(services []task.Service, argv []string) []string {
	if len(services) == 0 {
		return argv
	}
	var script strings.Builder
	for i, s := range services {
		fmt.Fprintf(&script, `log=/tmp/.service-%[1]d
(cd "$HOME"; sh -ec %[2]s || : >"$log.failed") >"$log" 2>&1 </dev/null &
end=$(($(date +%%s) + %[5]d))
until sh -ec %[3]s >/dev/null 2>&1 </dev/null; do
	if [ -e "$log.failed" ] || [ "$(date +%%s)" -gt "$end" ]; then
		{ tail -n 15 "$log"; echo "the service" %[4]s "did not get ready"; } >&2
		touch %[6]s 2>/dev/null
		exit %[7]d
	fi
	sleep 0.1
done
`, i, language.Quote(s.Start), language.Quote(s.Ready), language.Quote(s.Name),
			readySeconds, language.ExchangeDir+"/"+NotReadyFile, NotReadyCode)
	}
	return append([]string{"sh", "-c", script.String() + `exec "$@"`, "sh"}, argv...)
}
