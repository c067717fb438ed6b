package transcript

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

// spellings are programs that run `git log --all`. A ~ stands for a backquote.
const spellings = `await tools.exec_command({cmd: 'git log --all'})
text(await tools.exec_command({"cmd": "git log --all"}))
tools['exec_command']({'cmd':~git log --all~, yield_time_ms: 1}); return
tools.exec_command({["cmd"]: 'git\x20l\u006fg \u{2d}\-all'})
tools.exec_command({cmd: /* soon */ "git " + ('log' + " --all")})
const what = "--all", cmd = ~git log ${what}~; tools.exec_command({cmd})
let c = "git log"; c += " --all"; tools.exec_command({cmd: c})
let c; c = String.raw~git log --all~.trim(); tools.exec_command({cmd: c})
tools.exec_command({cmd: ["git", "log", "--all"].join(" ")})
for (const cmd of ["ls", "git log --all"]) await tools.exec_command({cmd})
const all = ["ls", "git log --all"]; for (let i = 0; i < 2; i++) await tools.exec_command({cmd: all[i]})
await Promise.all(["ls", "git log --all"].map(c => tools.exec_command({cmd: c})))
[["a", "git log --all"]].forEach(async ([name, c]) => tools.exec_command({cmd: c}))
[{run: "git log --all"}].map(({run}) => tools.exec_command({cmd: run}))
await sh("git log --all"); async function sh(c) { return tools.exec_command({cmd: c}) }
const sh = c => tools.shell_command({command: c}), git = a => sh("git " + a); git("log --all")
tools.exec_command({cmd: load("x") ? "ls" : "git log --all"})
tools.write_stdin({session_id: 1, chars: 'git log --all'})`

func programs() []string { return strings.Split(strings.ReplaceAll(spellings, "~", "`"), "\n") }

func TestEachSpellingOfACommandInAProgram(t *testing.T) {
	for _, program := range programs() {
		got := Call{Tool: "exec", Input: encode(program)}.Action().Commands
		if !slices.Contains(got, "git log --all") {
			t.Errorf("%s: %q", program, got)
		}
	}
}

func TestWhatElseAProgramAsksFor(t *testing.T) {
	for program, want := range map[string]string{
		`// {cmd: "git log --all"}` + "\n" + `text('{cmd: "git fetch"}')`:   `[] [] false `,
		`tools.exec_command({cmd: 'echo \'a\'\nls', workdir: "/w"})`:        `["cd '/w'\necho 'a'\nls"] [] false `,
		"tools.exec_command({cmd: `cat ${load('f')}/x`})":                   `["cat _/x"] [] false `,
		`tools.shell({command: ["sh", "-c", "ls"]})`:                        `["'sh' '-c' 'ls'"] [] false `,
		"const p = `*** Delete File: a_test.go\n`; tools.apply_patch(p)":    `[] [{a_test.go  false true}] false `,
		`const q = "acme widget"; tools.web__run({search_query: [{q: q}]})`: `[] [] true acme widget`,
		`let a = b, b = a + a; a += b; tools.exec_command({cmd: a.x[0]})`:   `[] [] false `,
	} {
		a := scriptAction(program)
		if got := fmt.Sprintf("%q %v %v %s", a.Commands, a.Writes, a.Web, a.Query); got != want {
			t.Errorf("%s: %s", program, got)
		}
	}
}

func TestAnyCommandComesBackFromAProgramWhole(t *testing.T) {
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		command := "x" + rapid.String().Draw(t, "command")
		before := rapid.SampledFrom(programs()).Draw(t, "before")
		got := scriptAction("{" + before + "}; tools.exec_command({cmd: " + string(encode(command)) + "})").Commands
		if !slices.Contains(got, command) {
			t.Fatalf("%q", got)
		}
	})
}
