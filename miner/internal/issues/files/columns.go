package files

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The names that a column of a CSV, or a key in JSON, can have. The likeliest meant is first.
var (
	idNames = strings.Fields(`issuekey key identifier idreadable number iid id issue ticket # no nr`)

	titleNames = strings.Fields(`title summary subject shortdesc shortdescription name
		titel zusammenfassung thema betreff titre sujet résumé título asunto resumen тема заголовок 題名 件名 タイトル 标题 主题`)
	bodyNames = strings.Fields(`body description bodytext bodymarkdown descriptionhtml bodyhtml longdescription longdesc desc
		details content problemstatement problem text
		beschreibung descripción descrição descrizione beschrijving omschrijving opis описание 説明 描述 설명`)

	openedNames  = strings.Fields(`created createdat createdatutc createddate createdon datecreated creationtime opened opendate`)
	closedNames  = strings.Fields(`closedat closedatutc closeddate closedon closed resolved resolutiondate completedat completed`)
	updatedNames = strings.Fields(`updated updatedat updatedatutc updatedon changeddate lastchangetime`)
	urlNames     = strings.Fields(`htmlurl weburl appurl url link`)
	labelNames   = strings.Fields(`labels label tags issuetype type tracker`)

	// sectionNames are the columns that hold more of the report, with their headings.
	sectionNames = map[string]string{
		"reprosteps": "Repro Steps", "stepstoreproduce": "Steps to Reproduce", "systeminfo": "System Info",
		"expectedresult": "Expected Result", "expectedbehavior": "Expected Behavior",
		"actualresult": "Actual Result", "actualbehavior": "Actual Behavior",
		"acceptancecriteria": "Acceptance Criteria",
	}
	// qualifier is what trackers put before those names, as in "Issue Description".
	qualifier = regexp.MustCompile(`^(?:issue|ticket|bug|workitem|task|story|defect|customfield)`)
)

// plainName is in lower case, and without spaces, digits or signs.
func plainName(name string) string {
	if strings.HasPrefix(name, "System.") || strings.HasPrefix(name, "Microsoft.VSTS.") {
		name = name[strings.LastIndex(name, ".")+1:]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || r == '#' {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// columns say where in a row each part of an issue is. A part may be in several:
// Jira repeats a column for each label, and Azure DevOps has a title for each level of a tree.
type columns struct {
	names, unqualified                []string
	id, title, body, sections, labels []int
	url, opened, closed, updated      []int
}

func newColumns(names []string) *columns {
	c := &columns{}
	for i, name := range names {
		c.names = append(c.names, plainName(name))
		c.unqualified = append(c.unqualified, qualifier.ReplaceAllString(c.names[i], ""))
		if sectionNames[c.unqualified[i]] != "" {
			c.sections = append(c.sections, i)
		}
	}
	c.id = c.find(idNames...)
	c.title = c.find(titleNames...)
	c.body = c.find(bodyNames...)
	c.url = c.find(urlNames...)
	c.opened = c.find(openedNames...)
	c.closed = c.find(closedNames...)
	c.updated = c.find(updatedNames...)
	c.labels = slices.Compact(slices.Sorted(slices.Values(c.find(labelNames...))))
	return c
}

// find returns the columns with those names, in the order of the names.
func (c *columns) find(names ...string) []int {
	var found []int
	for _, name := range names {
		for _, spelling := range [][]string{c.names, c.unqualified} {
			for i := range spelling {
				if spelling[i] == name && !slices.Contains(found, i) {
					found = append(found, i)
				}
			}
		}
	}
	return found
}

func (c *columns) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(c.names, name) })
}

func (c *columns) hasBody() bool { return len(c.body)+len(c.sections) > 0 }

func (c *columns) fromAzure() bool { return c.has("workitemtype", "reprosteps", "teamproject") }

func (c *columns) fromShortcut() bool { return c.has("storytype", "requester") && c.has("name") }

func (c *columns) fromBugzilla() bool { return c.has("product") && c.has("creationtime", "bugid") }

// row is one issue of a file.
type row struct {
	*columns
	// cell is empty for a column that the row lacks.
	cell func(column int) string
}

// first returns the first cell that is not blank.
func (r row) first(columns []int) string {
	for _, column := range columns {
		if text := r.cell(column); !isBlank(text) {
			return text
		}
	}
	return ""
}

var (
	keyForm = regexp.MustCompile(`^(?:(?:AB)?#?0*([1-9]\d{0,8})(?:[.,]0+)?|([A-Z][A-Z0-9_]*-\d+))$`)
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(?:[,. '\x{a0}\x{202f}]\d{3})+$`)
)

// keyOf takes a number as a spreadsheet may have rewritten it. It is empty for what is no id.
func keyOf(id string) string {
	id = strings.ToUpper(strings.Trim(id, " \t\u00a0'=\""))
	if id != "" && len(id) < 10 && id[0] != '0' && strings.Trim(id, "0123456789") == "" {
		return id
	}
	if grouped.MatchString(id) {
		return strings.Join(part.FindAllString(id, -1), "")
	}
	if parts := keyForm.FindStringSubmatch(id); parts != nil {
		return parts[1] + parts[2]
	}
	return ""
}
