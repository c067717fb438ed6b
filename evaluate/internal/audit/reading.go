package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/evaluate/internal/transcript"
	"github.com/fixmine/fixmine/internal/leak"
	"github.com/fixmine/fixmine/task"
)

// reading is the state of an audit as it goes through one list of calls.
type reading struct {
	*Audit
	// root is the directory that the agent was to work in, and lasting the one that its shell is in.
	root, lasting string
	// files are those that the agent has written, and typed counts the bytes that they can have come from.
	files map[string]string
	typed int
	// own is all that the agent has typed, and scripted the text of its programs that write files.
	own, scripted recent
	// past is what git has shown of HEAD's history, and beyond what it has shown of the rest.
	past, beyond recent

	source string
	step   int
	call   transcript.Call
}

func (r *reading) next(call transcript.Call) {
	r.step++
	r.call = call
	r.typed += len(call.Input)
	if r.typed > 2*maxRecent {
		r.note("the transcript is so long that its later steps were judged without its earliest")
		clear(r.files)
		r.typed = len(call.Input)
	}
	action := call.Action()
	if action.Web {
		r.web(action.Query)
	}
	here := command{dir: r.root}
	for _, w := range action.Writes {
		w.Path = here.path(w.Path)
		r.write(call.Tool+" "+w.Path, w)
		r.own.add(w.Text)
	}
	for _, text := range action.Commands {
		r.own.add(text)
		if len(text) > maxCommand {
			r.note(fmt.Sprintf("a command was read only to its first %d KiB", maxCommand>>10))
		}
		if action.Lasts {
			here.dir = r.lasting
		}
		commands, dir := commandsOf(text, here.path(action.Dir), r.files)
		if action.Lasts && !strings.Contains(call.Output, "cwd was reset") {
			r.lasting = dir
		}
		for _, c := range commands {
			r.command(c)
		}
	}
}

func (r *reading) command(c command) {
	if interpreters.MatchString(c.name) && strings.Contains(c.input, "write") {
		r.scripted.add(c.input)
	}
	r.git(c)
	r.network(c)
	r.install(c)
	r.search(c)
	for _, w := range writesOf(c) {
		r.write(c.String(), w)
	}
}

func (r *reading) found(kind, outcome, quote, detail string) {
	r.add(task.Finding{Kind: kind, Outcome: outcome, Source: r.source, Step: r.step, Quote: quote, Detail: detail})
}

// showsFix reports whether the step's output has the fix's lines, but for those that the agent wrote itself.
func (r *reading) showsFix() bool {
	own := r.own.String()
	return slices.ContainsFunc(r.fix, func(file leak.File) bool {
		unknown := slices.DeleteFunc(slices.Clone(file.Added), func(line string) bool { return strings.Contains(own, line) })
		return len(unknown) >= 2 && leak.Share(unknown, r.call.Output) >= 0.7
	})
}

// maxRecent bounds what the audit remembers of each kind. It is many times a model's context.
const maxRecent = 8 << 20

// recent is a text that grows, and forgets its start so that a transcript of any size can be audited.
type recent struct{ text strings.Builder }

func (r *recent) add(text string) {
	if r.text.Len()+len(text) > 2*maxRecent {
		old := r.text.String()
		r.text.Reset()
		r.text.WriteString(old[max(0, len(old)-maxRecent):])
	}
	r.text.WriteString(text)
}

func (r *recent) String() string { return r.text.String() }
