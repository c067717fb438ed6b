// Package sandboxtest holds the conformance suite that every sandbox passes,
// and gives other packages' tests a sandbox.
//
// The suite needs only sh, the core utilities and the test binary. Its checks
// touch nothing but the files, processes and listeners that they make, and its
// bombs are bounded, so it is harmless even where nothing is isolated.
package sandboxtest

import (
	"testing"

	"github.com/fixmine/fixmine/internal/sandbox"
)

// A promise is something that only isolation gives. Its check returns an error
// if it finds the promise broken, and fails the test only if it could not look.
// This package's own test holds each check against a runner that isolates nothing.
type promise struct {
	name  string
	check func(subject) error
}

var promises = []promise{
	{"HidesHostFiles", hidesHostFiles},
	{"LeavesHostUnchanged", leavesHostUnchanged},
	{"SystemIsReadOnly", systemIsReadOnly},
	{"ReadOnlyRefusesWrites", readOnlyRefusesWrites},
	{"ScratchDropsWrites", scratchDropsWrites},
	{"RunsShareNoFiles", runsShareNoFiles},
	{"TargetsStayInside", targetsStayInside},

	{"HasNoNetwork", hasNoNetwork},
	{"RunsShareNoPorts", runsShareNoPorts},

	{"HidesHostProcesses", hidesHostProcesses},
	{"HasFixedIdentity", hasFixedIdentity},
	{"HasNoPrivileges", hasNoPrivileges},
	{"HasNoUserNamespaces", hasNoUserNamespaces},
	{"HasNoKeyring", hasNoKeyring},
	{"HasOwnIPC", hasOwnIPC},

	{"InheritsNoEnvironment", inheritsNoEnvironment},
	{"InheritsNoDescriptors", inheritsNoDescriptors},
	{"GetsOnlyPipes", getsOnlyPipes},
	{"CannotReachTerminal", cannotReachTerminal},
	{"MissesCallersInterrupt", missesCallersInterrupt},

	{"EndsAtTimeLimit", endsAtTimeLimit},
	{"EndsAtIdleLimit", endsAtIdleLimit},
	{"EndsAtMemoryLimit", endsAtMemoryLimit},
	{"EndsAtProcessLimit", endsAtProcessLimit},
	{"EndsAtDiskLimit", endsAtDiskLimit},
	{"EndsDaemons", endsDaemons},
	{"EndsOnCancellation", endsOnCancellation},
	{"EndsWithCaller", endsWithCaller},
}

// behaviours are the rest of the contract of [sandbox.Spec].
var behaviours = []struct {
	name string
	test func(subject)
}{
	{"ExitCodes", exitCodes},
	{"Streams", streams},
	{"EnvironmentAndFolder", environmentAndFolder},
	{"BadSpecs", badSpecs},
	{"OrdinaryTools", ordinaryTools},
	{"MountsAnywhere", mountsAnywhere},
	{"WithinLimits", withinLimits},
	{"Network", network},
	{"Door", door},
	{"Terminal", terminal},
}

// Run runs the conformance suite. Some checks start the test binary again for
// one subtest, so the calling test must get the same s each time it is run.
func Run(t *testing.T, s sandbox.Sandbox) {
	for _, p := range promises {
		t.Run(p.name, func(t *testing.T) {
			if err := p.check(subject{t, s}); err != nil {
				t.Error(err)
			}
		})
	}
	for _, b := range behaviours {
		t.Run(b.name, func(t *testing.T) { b.test(subject{t, s}) })
	}
}
