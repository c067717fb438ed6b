package commits

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

var (
	conventional = regexp.MustCompile(`^(?:\[[^\]]*\] *)*([A-Za-z]+)(?:\([^)]*\))?!?: `)
	fixWords     = regexp.MustCompile(`(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regressions?|crash(?:es)?|panics?|` +
		`deadlocks?|leaks?|broken|incorrect(?:ly)?|correct(?:s|ly)?|wrong(?:ly)?|prevents?|avoids?|repairs?|no longer)\b|` +
		`(?:^|: )(?:do not|don't|stop|handle|restore|preserve)\b`)
	featureWords = regexp.MustCompile(`(?i)(?:^|: )(?:add(?:s|ed)?|allows?|supports?|implements?|introduces?|` +
		`enables?|exposes?|new)\b|\bfeature\b|\bsupport for\b`)
	closesAsFix = regexp.MustCompile(`(?i)\bfix(?:e[sd])?:? +(?:\S*#\d|https?://|[A-Z]+-\d)`)
)

// kindOfType maps the types of Conventional Commits, and the prefixes of branch names.
var kindOfType = map[string]string{
	"fix": task.KindFix, "bug": task.KindFix, "bugfix": task.KindFix, "hotfix": task.KindFix,
	"feat": task.KindFeature, "feature": task.KindFeature, "enh": task.KindFeature,
	"build": task.KindOther, "chore": task.KindOther, "ci": task.KindOther, "docs": task.KindOther, "perf": task.KindOther,
	"refactor": task.KindOther, "revert": task.KindOther, "style": task.KindOther, "test": task.KindOther,
}

// Kind guesses what a change is from its messages, of which the first speaks
// for the whole: its title counts most, then its branch, then the others.
func Kind(messages []Message) string {
	if len(messages) == 0 {
		return task.KindOther
	}
	first := messages[0]
	if kind := kindOfTitle(first.Title()); kind != "" && first.Text != "" {
		return kind
	}
	words := strings.FieldsFunc(strings.ToLower(first.Merge.From), func(r rune) bool { return strings.ContainsRune("/-_", r) })
	if len(words) > 0 && kindOfType[words[0]] != "" {
		return kindOfType[words[0]]
	}
	if slices.ContainsFunc(messages, func(m Message) bool { return closesAsFix.MatchString(m.Text) }) {
		return task.KindFix
	}
	// Under a title, later commits say "fix lint" and "add tests" of any change.
	if first.Text == "" {
		return Kind(messages[1:])
	}
	return task.KindOther
}

func kindOfTitle(title string) string {
	if g := conventional.FindStringSubmatch(title); g != nil && kindOfType[strings.ToLower(g[1])] != "" {
		return kindOfType[strings.ToLower(g[1])]
	}
	switch {
	case revertedTitle.MatchString(title):
		return task.KindOther
	case fixWords.MatchString(title):
		return task.KindFix
	case featureWords.MatchString(title):
		return task.KindFeature
	}
	return ""
}

var (
	fixLabel     = regexp.MustCompile(`(?i)\b(?:bug|bugfix|fix|defect|regression|crash)\b`)
	featureLabel = regexp.MustCompile(`(?i)\b(?:feat|feature|enhancement|improvement|story|proposal)\b`)
	deniedLabel  = regexp.MustCompile(`(?i)\b(?:not|no|non|won'?t|cannot|can'?t|needs?)\b`)
)

// KindOfLabels returns the kind that labels give, or "" if they give none or disagree.
func KindOfLabels(labels []string) string {
	has := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(labels, func(label string) bool {
			label = strings.ReplaceAll(label, "_", " ")
			return pattern.MatchString(label) && !deniedLabel.MatchString(label)
		})
	}
	fix := has(fixLabel)
	switch {
	case fix == has(featureLabel):
		return ""
	case fix:
		return task.KindFix
	}
	return task.KindFeature
}

// agentTrailer names a coding agent. A person may be called Claude, so that name needs its
// model or its maker beside it.
var agentTrailer = regexp.MustCompile(`(?im)^(?:co-authored|assisted|generated)-by:.*\b` +
	`(?:claude (?:code|opus|sonnet|haiku)|noreply@anthropic|copilot|codex|chatgpt|gemini(?:-cli|-code| cli| code| \d)|` +
	`cursor ?agent|devin-ai|aider|openhands|jules\[bot|google-labs-jules|windsurf).*$`)

// AgentTrailer returns the first trailer that names a coding agent as an author, without its address.
func AgentTrailer(messages []Message) string {
	for _, m := range messages {
		if name, _, _ := strings.Cut(agentTrailer.FindString(m.Text), "<"); name != "" {
			return strings.TrimSpace(name)
		}
	}
	return ""
}
