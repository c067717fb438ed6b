package inside

import "testing"

func TestRootFindsAnAgentsProgramsLast(t *testing.T) {
	s := state{Env: []string{"PATH=/old", "PATH=/build/bin:/deps/venv/bin:/testbed/node_modules/.bin:bin:/usr/bin"}}
	if got, want := s.rootPath(), "/deps/venv/bin:/usr/bin:/build/bin:/testbed/node_modules/.bin:bin"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
