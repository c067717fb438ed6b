package commits

import (
	"regexp"
	"strconv"
	"strings"
)

// Message is a commit message, in valid UTF-8.
type Message struct {
	// Subject is the first line.
	Subject string
	// Text is what a person wrote: the message without a generated subject.
	Text string
	// PullRequest is the number of the pull or merge request, or zero.
	PullRequest int
	// Merge is what the message says was merged.
	Merge Merge
}

// Merge names the sides of a merge. A field that the message omits is empty.
type Merge struct {
	// From and Into are branch names, without that of a remote.
	From, Into string
	// Owner owns the repository, perhaps a fork, that From is in.
	Owner string
	// Pull marks a branch that was merged with its own remote copy.
	Pull bool
	// Fork says that the forge wrote From as a branch of another repository.
	Fork bool
	// Project is the path, in lower case, of the repository that numbered the pull request.
	Project string
}

const branchName = "['\"`]?([^\\s'\"`]+?)['\"`]?"

var (
	githubMerge = regexp.MustCompile(`^Merge pull request #(\d+) from ([^/\s]+)(?:[/:](\S+))?`)
	// Bitbucket Data Center has written two forms.
	serverMerge    = regexp.MustCompile(`^Merge pull request #(\d+) in (\S+) from (\S+) to (\S+)`)
	serverTitle    = regexp.MustCompile(`^Pull request #(\d+): (.*)\n+Merge in (\S+) from (\S+) to (\S+)((?s).*)`)
	azureMerge     = regexp.MustCompile(`^Merge pull request (\d+) from (\S+) into (\S+)`)
	bitbucketMerge = regexp.MustCompile(`^Merged in (\S+) \(pull request #(\d+)\)`)
	titledMerge    = regexp.MustCompile(`^Merged? (?:PR #?|pull request #|#)(\d+)\b[-:, ]*(.*)`)
	giteaMerge     = regexp.MustCompile(`^Merge pull request '(.*)' \(#(\d+)\) from (\S+) into (\S+)`)
	gitMerge       = regexp.MustCompile(`^Merge (branch|branches|remote-tracking branch|remote branch|tag|commit) '|` +
		`^Merge \S+[:/]\S+( into \S+)?$`)
	namedMerge = regexp.MustCompile(`(?i)^merg(?:e|ed|ing) (?:back |from |with )?(remote(?:-tracking)? )?(?:branch |tag )?` +
		branchName + `(?: branch)?( of \S+)?` +
		`(?:(?: back)? (?:into|to) (?:branch )?` + branchName + `[.,:]?(?:\s|$)|\.?\s*(?:\(#\d+\))?$)`)
	numbered       = regexp.MustCompile(`\((?:#|!|GH-)(\d+)\)\.?$`)
	requestTrailer = regexp.MustCompile(`(?m)^(?:See merge request \S*!|(?:PR-URL|Pull-Request|Pull Request resolved): \S+/pull/|` +
		`GitHub-Pull-Request: \S+#)(\d+)`)
	// projectTrailer is where GitLab and Gitea say that a request was made.
	projectTrailer = regexp.MustCompile(`(?m)^(?:See merge request ([^\s!]+)!|Reviewed-on: https?://[^/\s]+/(\S+)/pulls/)\d+`)
)

// ParseMessage reads a message, which may hold any bytes.
func ParseMessage(raw string) Message {
	text := strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(raw, "\uFFFD"), "\r\n", "\n"))
	subject, body, _ := strings.Cut(text, "\n")
	m := Message{Subject: strings.TrimSpace(subject), Text: text}
	// Every commit of a history is parsed, so cheap tests come before the patterns.
	if len(subject) > 4 && strings.EqualFold(subject[:4], "merg") {
		m.parseMerge(strings.TrimSpace(body))
	}
	if g := serverTitle.FindStringSubmatch(text); g != nil {
		m.setMerge(g[1], g[2]+"\n\n"+strings.TrimSpace(g[6]), between(g[3], g[4], g[5]))
	}
	if m.PullRequest == 0 && strings.Contains(subject, "(") {
		m.PullRequest = number(numbered, m.Subject)
	}
	if m.PullRequest == 0 && (strings.Contains(body, "equest") || strings.Contains(body, "PR-URL")) {
		m.PullRequest = number(requestTrailer, body)
	}
	if m.PullRequest != 0 {
		if g := projectTrailer.FindStringSubmatch(body); g != nil {
			m.Merge.Project = strings.ToLower(g[1] + g[2])
		}
	}
	return m
}

func (m *Message) parseMerge(body string) {
	if g := githubMerge.FindStringSubmatch(m.Subject); g != nil {
		m.setMerge(g[1], body, Merge{Owner: g[2], From: g[3]})
	} else if g := serverMerge.FindStringSubmatch(m.Subject); g != nil {
		m.setMerge(g[1], body, between(g[2], g[3], g[4]))
	} else if g := giteaMerge.FindStringSubmatch(m.Subject); g != nil {
		m.setMerge(g[2], g[1]+"\n\n"+body, between("", g[3], g[4]))
	} else if g := azureMerge.FindStringSubmatch(m.Subject); g != nil {
		m.setMerge(g[1], body, between("", g[2], g[3]))
	} else if g := bitbucketMerge.FindStringSubmatch(m.Subject); g != nil {
		m.setMerge(g[2], body, between("", g[1], ""))
	} else if g := titledMerge.FindStringSubmatch(m.Subject); g != nil {
		m.setMerge(g[1], g[2]+"\n\n"+body, Merge{})
	} else {
		m.Merge = parseMergeLine(m.Subject)
		if gitMerge.MatchString(m.Subject) {
			m.Text = body
		}
	}
}

func (m *Message) setMerge(request, text string, merge Merge) {
	m.PullRequest = atoi(request)
	m.Text = strings.TrimSpace(text)
	m.Merge = merge
}

// between reads the sides of a pull request. A fork's branch is OWNER/NAME:BRANCH.
func between(project, from, into string) Merge {
	merge := Merge{Project: strings.ToLower(project), From: from, Into: into}
	if _, branch, ok := strings.Cut(from, ":"); ok {
		merge.From = branch
		merge.Fork = true
	}
	return merge
}

// parseMergeLine reads a line such as "Merge stable into main", as git writes it or
// as a person does.
func parseMergeLine(line string) Merge {
	g := namedMerge.FindStringSubmatch(line)
	if g == nil {
		return Merge{}
	}
	merge := Merge{From: g[2], Into: g[4]}
	remote := g[3] != ""
	if name, branch, ok := strings.Cut(merge.From, "/"); ok && (g[1] != "" || name == "origin" || name == "upstream") {
		merge.From = branch
		remote = true
	}
	// git leaves "into" out on main and master, and names only the URL when it pulls HEAD.
	onDefault := merge.Into == "" && (merge.From == "main" || merge.From == "master")
	merge.Pull = remote && (merge.From == merge.Into || onDefault) || strings.Contains(merge.From, ":")
	return merge
}

// Title is the first line that a person wrote, or else the subject.
func (m Message) Title() string {
	title, _, _ := strings.Cut(m.Text, "\n")
	if title = strings.TrimSpace(title); title == "" || title != m.Subject && isBookkeeping(title) {
		return m.Subject
	}
	return title
}

func number(pattern *regexp.Regexp, text string) int {
	if g := pattern.FindStringSubmatch(text); g != nil {
		return atoi(g[1])
	}
	return 0
}

// atoi returns zero for digits that are too many to number anything.
func atoi(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}
