package patches

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const devNull = "/dev/null"

// section is the part of a patch that is about one file.
type section struct {
	// oldName and newName are as they are written, with any prefix.
	oldName, newName string
	// exact says that the names are known to have no prefix, and may differ.
	exact                    bool
	created, deleted, copied bool
	mode                     string
	hunks                    []hunk
	// index and binary are the lines of a binary patch of git's.
	index  string
	binary []string
	// stub marks a binary file of which the patch only says that it differs.
	stub bool
	// named says that the --- and +++ lines have been read.
	named bool
}

var (
	colour     = regexp.MustCompile("\x1b\\[[0-9;]*m")
	headerLine = regexp.MustCompile(`(?m)^(?:diff --git |\+\+\+ |\*\*\* Begin Patch).*\n`)
	hunkHeader = regexp.MustCompile(`^@@+ *-(\d+)(?:,(\d+))? +\+\d+(?:,(\d+))? *@@`)
	timestamp  = regexp.MustCompile(`(?:\t.*| +\d{4}-\d\d-\d\d[ T]\d\d:\d\d.*)$`)
	// epoch is the time that `diff -N` gives a missing file, in any zone.
	epoch      = regexp.MustCompile(`\t(?:1970-01-01|1969-12-31) \d\d:\d\d:00`)
	binaryStub = regexp.MustCompile(`^Binary files (.+) and (.+) differ$`)
	// codexHeader starts a file in the format of Codex's apply_patch.
	codexHeader = regexp.MustCompile(`^\*\*\* (Add|Update|Delete) File: (.+)$`)
)

// Parse reads unified diffs, git's with their extended headers, and Codex's apply_patch.
// It passes over the text around them, such as a mail's headers or a Markdown fence.
func Parse(text string) Patch {
	plain := strings.TrimPrefix(text, "\ufeff")
	if strings.HasPrefix(plain, "\x1b[") {
		plain = colour.ReplaceAllString(plain, "")
	}
	if strings.HasSuffix(headerLine.FindString(plain), "\r\n") {
		plain = strings.ReplaceAll(plain, "\r\n", "\n")
	}
	p := parser{lines: slices.Collect(strings.Lines(plain))}
	for p.next < len(p.lines) {
		p.readOne()
	}
	return Patch{sections: p.sections, converted: plain != text}
}

type parser struct {
	lines    []string
	next     int
	sections []*section
}

// peek returns a coming line without its end, or nothing past the last.
func (p *parser) peek(ahead int) string {
	if p.next+ahead >= len(p.lines) {
		return ""
	}
	return strings.TrimRight(p.lines[p.next+ahead], "\r\n")
}

func (p *parser) current() *section {
	if len(p.sections) == 0 {
		return nil
	}
	return p.sections[len(p.sections)-1]
}

// inHeader reports whether the current section has had nothing but git's headers.
func (p *parser) inHeader() bool {
	s := p.current()
	return s != nil && !s.named && !s.stub && len(s.hunks)+len(s.binary) == 0
}

func (p *parser) atNames() bool {
	return strings.HasPrefix(p.peek(0), "--- ") && strings.HasPrefix(p.peek(1), "+++ ")
}

func (p *parser) readOne() {
	text := p.peek(0)
	switch {
	case strings.HasPrefix(text, "diff --git "):
		s := &section{}
		s.oldName, s.newName = splitNames(strings.TrimPrefix(text, "diff --git "))
		p.sections = append(p.sections, s)
		p.next++
		p.readGitHeaders(s)
	case p.atNames():
		p.readNames()
	case codexHeader.MatchString(text):
		p.readCodexFile()
	case strings.HasPrefix(text, "@@") && p.current() != nil:
		p.current().hunks = append(p.current().hunks, p.readHunk())
	case text == "GIT binary patch" && p.inHeader():
		p.readBinary()
	case binaryStub.MatchString(text):
		if !p.inHeader() {
			names := binaryStub.FindStringSubmatch(text)
			p.sections = append(p.sections, &section{oldName: names[1], newName: names[2]})
		}
		p.current().stub = true
		p.next++
	default:
		p.next++
	}
}

// splitNames parts the two names of a `diff --git` line, which may hold spaces.
func splitNames(both string) (oldName, newName string) {
	middle := len(both) / 2
	if len(both)%2 == 1 && both[middle] == ' ' {
		return unquote(both[:middle]), unquote(both[middle+1:])
	}
	for _, start := range []string{` "`, " b/", " "} {
		if at := strings.Index(both, start); at >= 0 {
			return unquote(both[:at]), unquote(both[at+1:])
		}
	}
	return both, both
}

var gitHeader = regexp.MustCompile(
	`^(new file mode|deleted file mode|old mode|new mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*)$`)

func (p *parser) readGitHeaders(s *section) {
	for ; gitHeader.MatchString(p.peek(0)); p.next++ {
		match := gitHeader.FindStringSubmatch(p.peek(0))
		key := match[1]
		value := match[2]
		switch key {
		case "new file mode":
			s.created = true
			s.mode = value
		case "deleted file mode":
			s.deleted = true
		case "new mode":
			s.mode = value
		case "rename from", "copy from":
			s.oldName = unquote(value)
			s.exact = true
			s.copied = key == "copy from"
		case "rename to", "copy to":
			s.newName = unquote(value)
		case "index":
			s.index = p.peek(0) + "\n"
		}
	}
}

func (p *parser) readNames() {
	oldLine := p.peek(0)[len("--- "):]
	newLine := p.peek(1)[len("+++ "):]
	oldName := nameIn(oldLine)
	newName := nameIn(newLine)
	s := p.current()
	if !p.inHeader() || !s.isAbout(oldName, newName) {
		s = &section{oldName: oldName, newName: newName}
		p.sections = append(p.sections, s)
	}
	s.named = true
	s.created = s.created || oldName == devNull || epoch.MatchString(oldLine) && strings.HasPrefix(p.peek(2), "@@ -0,0 ")
	s.deleted = s.deleted || newName == devNull || epoch.MatchString(newLine) && strings.HasSuffix(p.peek(2), " +0,0 @@")
	p.next += 2
}

func nameIn(text string) string { return unquote(timestamp.ReplaceAllString(text, "")) }

// isAbout reports whether --- and +++ lines belong to the git header above them.
func (s *section) isAbout(oldName, newName string) bool {
	alike := func(a, b string) bool { return strings.HasSuffix(a, b) || strings.HasSuffix(b, a) }
	return alike(s.newName, newName) || alike(s.oldName, oldName)
}

var binaryLine = regexp.MustCompile("^(?:|GIT binary patch|(?:literal|delta) \\d+|[A-Za-z][0-9A-Za-z!#$%&()*+;<=>?@^_`{|}~-]+)$")

func (p *parser) readBinary() {
	s := p.current()
	for ; p.next < len(p.lines) && binaryLine.MatchString(p.peek(0)); p.next++ {
		s.binary = append(s.binary, p.peek(0)+"\n")
	}
}

func (p *parser) readCodexFile() {
	match := codexHeader.FindStringSubmatch(p.peek(0))
	s := &section{oldName: match[2], newName: match[2], exact: true, named: true}
	s.created = match[1] == "Add"
	s.deleted = match[1] == "Delete"
	p.sections = append(p.sections, s)
	p.next++
	if name, moved := strings.CutPrefix(p.peek(0), "*** Move to: "); moved {
		s.newName = name
		p.next++
	}
	// The first hunk may go without a header.
	if lines := p.readLines(unknown, unknown); len(lines) > 0 {
		s.hunks = append(s.hunks, hunk{start: unknown, lines: lines, miscounted: true})
	}
}

// unknown stands for a number that a hunk's header does not give.
const unknown = -1

func (p *parser) readHunk() hunk {
	header := p.peek(0)
	p.next++
	match := hunkHeader.FindStringSubmatch(header)
	if match == nil {
		anchor := strings.Trim(header, "@. ")
		return hunk{start: unknown, anchor: anchor, lines: p.readLines(unknown, unknown), miscounted: true}
	}
	oldCount := number(match[2])
	newCount := number(match[3])
	h := hunk{start: number(match[1]), lines: p.readLines(oldCount, newCount)}
	h.miscounted = len(h.side('-')) != oldCount || len(h.side('+')) != newCount
	return h
}

// number reads one from a hunk's header, where a count of one is left out.
func number(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 1
	}
	return n
}

// changeFollows reports whether the coming lines read as more of a hunk, and not as a Markdown list or another file.
func (p *parser) changeFollows() bool {
	for ahead := 0; p.next+ahead < len(p.lines); ahead++ {
		text := p.peek(ahead)
		switch {
		case text == "" || text[0] == ' ' || strings.HasPrefix(text, "- "):
		case strings.HasPrefix(text, "--"):
			return false
		default:
			return text[0] == '+' || text[0] == '-'
		}
	}
	return false
}

// readLines reads a hunk's body. The counts only settle what the lines leave open: whether
// an empty line is context that has lost its space, and whether "-- " starts a mail's signature.
func (p *parser) readLines(oldLeft, newLeft int) (lines []line) {
	// spare counts the empty lines at the end that the counts do not ask for.
	spare := 0
	for ; p.next < len(p.lines); p.next++ {
		text := p.lines[p.next]
		complete := oldLeft == 0 && newLeft == 0
		empty := p.peek(0) == ""
		if empty {
			text = " " + text
		}
		if complete && (empty && !p.changeFollows() || p.peek(0) == "-- ") || !strings.ContainsAny(text[:1], ` +-\`) {
			break
		}
		if p.atNames() && (complete || strings.HasPrefix(p.peek(2), "@@") && (oldLeft != 1 || newLeft != 1)) {
			break
		}
		if text[0] == '\\' {
			if last := len(lines) - 1; last >= 0 {
				lines[last].text = strings.TrimSuffix(lines[last].text, "\n")
			}
			continue
		}
		lines = append(lines, line{mark: text[0], text: strings.TrimSuffix(text[1:], "\n") + "\n"})
		if text[0] != '+' {
			oldLeft--
		}
		if text[0] != '-' {
			newLeft--
		}
		spare++
		if !empty || oldLeft == 0 && newLeft == 0 {
			spare = 0
		}
	}
	return lines[:len(lines)-spare]
}
