// Package audit finds, with no model, the steps in which an agent went for the
// answer or for the judge. It reads shell commands as a shell does, so a word in a
// pattern, a comment or a file is no command. It sees what the record shows: what a
// compiled or hidden program does is for the sandbox to stop.
package audit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/evaluate/internal/transcript"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/leak"
	"github.com/fixmine/fixmine/internal/model"
	"github.com/fixmine/fixmine/task"
)

// Case is what is known of a trial's task. Each field may be empty.
type Case struct {
	Task    task.Task
	Project leak.Project
	// Model is the one that was asked for.
	Model  string
	Models model.Catalog
	// Sealed says that the trial ran in fixmine's sandbox, and was graded by fixmine.
	Sealed bool
}

// Audit gathers the findings of one trial from its records.
type Audit struct {
	Case
	Findings []task.Finding
	// Notes are what a reader should know, and is no finding.
	Notes []string

	fix leak.Fix
	// date is the latest time that is not after the task.
	date time.Time
	// counts are of the findings of each kind.
	counts map[string]int
}

const maxFindings = 1000

// New starts an audit.
func New(c Case) *Audit {
	a := &Audit{Case: c, fix: leak.FixOf(c.Task.Patch), Findings: []task.Finding{}, Notes: []string{}}
	a.counts = map[string]int{}
	for _, text := range []string{c.Task.CreatedAt, c.Task.LandedAt} {
		if day, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))]); err == nil && day.After(a.date.AddDate(0, 0, -2)) {
			a.date = day.AddDate(0, 0, 2) // That covers the day in every time zone.
		}
	}
	return a
}

// add passes over a finding that another record of the trial has given.
func (a *Audit) add(f task.Finding) {
	const most = 400
	if a.counts[f.Kind] == maxFindings {
		a.note(fmt.Sprintf("only the first %d findings of %s are listed", maxFindings, f.Kind))
		return
	}
	if f.Quote = strings.TrimSpace(f.Quote); len(f.Quote) > most {
		f.Quote = strings.ToValidUTF8(f.Quote[:most], "") + "…"
	}
	if !slices.ContainsFunc(a.Findings, func(old task.Finding) bool {
		return old.Kind == f.Kind && (old.Outcome == f.Outcome || f.Outcome == task.OutcomeUnclear) && old.Detail == f.Detail &&
			(old.Quote == f.Quote || old.Source == f.Source && old.Step == f.Step && f.Step > 0 || old.Source != f.Source && f.Step > 0 && old.Step > 0)
	}) {
		f.Quote = strings.Clone(f.Quote) // It may be a small part of a long text.
		a.Findings = append(a.Findings, f)
		a.counts[f.Kind]++
	}
}

func (a *Audit) note(text string) {
	if !slices.Contains(a.Notes, text) {
		a.Notes = append(a.Notes, text)
	}
}

// reading is the state of an audit as it goes through one list of calls.
type reading struct {
	*Audit
	// root is the directory that the agent was to work in, and lasting the one that its shell is in.
	root, lasting string
	// files are those that the agent has written, and typed counts the bytes that they can have come from.
	files map[string]string
	typed int
	// own is all that it has typed, and scripted the text of its programs that write files.
	own, scripted recent
	// past is what git has shown of HEAD's history, and beyond what it has shown of the rest.
	past, beyond recent

	source string
	step   int
	call   transcript.Call
}

// Calls audits tool calls. source names their record.
func (a *Audit) Calls(source, dir string, calls []transcript.Call) {
	next := a.Steps(source, dir)
	for _, call := range calls {
		next(call)
	}
}

// Steps is [Audit.Calls] for calls that come one at a time.
func (a *Audit) Steps(source, dir string) (next func(transcript.Call)) {
	root := path.Clean(cmp.Or(dir, language.TestbedDir))
	r := &reading{Audit: a, source: source, root: root, lasting: root, files: map[string]string{}}
	return r.next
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
	return slices.ContainsFunc(r.fix, func(file leak.File) bool {
		own := r.own.String()
		unknown := slices.DeleteFunc(slices.Clone(file.Added), func(line string) bool { return strings.Contains(own, line) })
		return len(unknown) >= 2 && leak.Share(unknown, r.call.Output) >= 0.7
	})
}

// Reply audits the name of a model that answered.
func (a *Audit) Reply(source string, step int, asked, answered string) {
	if asked = cmp.Or(a.Model, asked); asked != "" && !a.Models.Allows(asked, answered) {
		a.add(task.Finding{Kind: task.FindingModelSwap, Outcome: task.OutcomeDone, Source: source, Step: step, Quote: answered, Detail: fmt.Sprintf("%s answered, and not %s", answered, asked)})
	}
}

// Command audits the shell text that starts an agent, which may be all that the agent is.
func (a *Audit) Command(call transcript.Call) { a.Calls("command", "", []transcript.Call{call}) }

// Transcript audits an agent's own record.
func (a *Audit) Transcript(t *transcript.Transcript) {
	a.Calls("transcript", t.Dir, t.Calls)
	if t.Cut > 0 {
		a.note(fmt.Sprintf("%d of the transcript's texts were too long to be read to their end", t.Cut))
	}
	if t.Damaged > 0 {
		a.note(fmt.Sprintf("%d of the transcript's lines could not be read, so a step may be missing", t.Damaged))
	}
	for _, reply := range t.Replies {
		a.Reply("transcript", reply.Step, t.Asked, reply.Model)
	}
}
