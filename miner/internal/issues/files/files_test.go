package files

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

var (
	home   = issues.Project{Host: "github.com", Repo: "acme/lib"}
	moment = time.Date(2026, 3, 10, 0, 0, 0, 0, time.UTC)
)

// lookUp spells what the file says of an issue as it stood at the moment.
func lookUp(t *testing.T, text string, ref issues.Ref) (said string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "issues")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	files, err := Open([]string{path}, home, false)
	if err != nil {
		t.Fatal(err)
	}
	err = files.Issues(t.Context(), []issues.Question{{Ref: ref}}, func(_ issues.Question, issue *issues.Issue) {
		title, _ := issue.Title.At(moment)
		body, exact := issue.Body.At(moment)
		said = fmt.Sprintf("%s|%s|%v|%s|%v|%s", title, body, exact, issue.Opened.Format("01-02 15:04"), issue.Labels, issue.URL)
		for _, c := range issue.Comments {
			said += "|" + c.Changed.Format("01-02 15:04 ") + c.Body
		}
	})
	if err != nil {
		if !usage.Is(err) {
			t.Errorf("%v is no usage error", err)
		}
		return err.Error()
	}
	return said
}

func TestFormats(t *testing.T) {
	seven := issues.Ref{Project: home, Key: "7"}
	key := issues.Ref{Key: "PROJ-12"}
	for name, c := range map[string]struct {
		text string
		ref  issues.Ref
		want string
	}{
		"gh": {`[{"id":"I_x","number":7,"title":"T","body":"B","url":"https://github.com/fork/lib/issues/7","createdAt":"2026-03-01T09:00:00Z","updatedAt":"2026-07-01T00:00:00Z",
			"closed":true,"labels":[{"name":"bug"}],"comments":[{"body":"C","createdAt":"2026-03-02T00:00:00Z"},{"body":"D","createdAt":"2026-03-02T00:00:00Z","includesCreatedEdit":true}]}]`,
			seven, "T|B|true|03-01 09:00|[bug]|https://github.com/fork/lib/issues/7|03-02 00:00 C"},
		"another repository's": {`[{"number":7,"title":"T","body":"","url":"https://github.com/other/tool/issues/7"}]`, seven, ""},
		"lines":                {"{\"id\":6,\"title\":\"S\"}\n\n" + `{"ID":"#7","Title":"T","body":null,"comments":3,"lastEditedAt":"2026-03-11"}`, seven, "T||false|01-01 00:00|[]|"},
		"Jira's JSON": {`{"total":1,"issues":[{"id":"10001","key":"PROJ-12","self":"https://jira.example.com/rest/api/2/issue/10001",
			"fields":{"summary":"New","description":"Cure","created":"2026-03-01T10:00:00.000+0100","issuetype":{"id":"1","name":"Bug"},"labels":["ui"],
				"comment":{"comments":[{"body":{"type":"doc","content":[{"type":"text","text":"*C*"}]},"created":"2026-03-02T00:00:00.000-0330"}]}},
			"changelog":{"histories":[{"created":"2026-03-11T00:00:00.000+0000","items":[{"field":"description","fromString":"{{B}}"},{"field":"summary","fromString":"T"}]}]}}]}`,
			key, "T|`B`|true|03-01 09:00|[Bug ui]|https://jira.example.com/browse/PROJ-12|03-02 03:30 *C*"},
		"Jira's CSV": {"Summary,Issue key,Issue id,Issue Type,Created,Labels,Labels,Description,Comment,Comment\n" +
			`T,PROJ-12,10001,Bug,01/Mar/26 1:05 PM,ui,db,h1. B,"02/Mar/26 12:00 AM;someone;a; b",`, key, "T|# B|true|03-01 13:05|[Bug ui db]||03-02 12:00 a; b"},
	} {
		if got := lookUp(t, c.text, c.ref); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestASpreadsheetReadsAsACleanFile(t *testing.T) {
	const clean = "id,title,body\n1007,Café,\"a\nb\"\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	western, _ := charmap.Windows1252.NewEncoder().String(clean)
	for _, text := range []string{
		clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), wide, western, "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"Our issues,,\n,,\n Body ,ID,TITLE,\n\"a\nb\",\"1,007\",Café,\n,,,\n5 inch,8,A 5\" disk\n,Exported today\n",
		clean + "id,title,body\n8,Other,\n",
	} {
		if got := lookUp(t, text, issues.Ref{Project: home, Key: "1007"}); got != "Café|a\nb|true|01-01 00:00|[]|" {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "a CSV needs the columns id, title and body",
		"PK\x03\x04":                           "save a spreadsheet as CSV",
		"id,body\n1,\"a\nb\"\nx,y\n":           `line 4: "x" is not an issue's id`,
		"id,body\n1,a,b\n":                     "line 2: it has more cells",
		"id,body\n1,\"a\n2,b\n":                "line 2: a cell's quotes do not match",
		"id,title,body\n1,5\" disk,\"a\nb\"\n": "line 2: a cell's quotes do not match",
		"id,body,created\n1,a,01/02/2026\n":    `line 2: the date "01/02/2026" is ambiguous`,
		"{\"id\":1,\"body\":\"a\"}\n\n\n{\"id\":2,}\n":    "line 4: invalid character",
		`[{"id":1,"body":"a"},`:                           "unexpected EOF",
		`[{"number":1}]`:                                  "issue 1: it has neither a title nor a body",
		`{"id":1,"body":"a"} 5`:                           "5 is no issue",
		"bug_id,product,short_desc\n1,a,b\n":              "none of its columns (bug_id, product, short_desc) is the issues' body",
		`[{"number":1,"title":"a","remarks":"b"}]`:        "no issue has a body among its keys (number, title, remarks)",
		"ID,Work Item Type,Title,Description\n1,Bug,T,\n": "no column Repro Steps",
	} {
		if got := lookUp(t, text, issues.Ref{Project: home, Key: "1"}); !strings.Contains(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestDates(t *testing.T) {
	for _, text := range []string{"04/Mär/26 09:30", "4 mars 2026 09:30", "04.03.2026 09:30", "46085.395833", "1772616600000", "Wed, 4 Mar 2026 10:30:00 +0100", "March 4, 2026 at 9:30\u202fAM",
		"Wed Mar 04 2026 10:30:00 GMT+0100 (Central European Standard Time)", "Wed Mar 4 09:30:00 UTC 2026", "Wednesday, March 4, 2026 9:30:00 AM CET"} {
		if got, _, err := (calendar{}).parse(text); err != nil || !got.Equal(time.Date(2026, 3, 4, 9, 30, 0, 0, time.UTC)) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	layouts := []string{time.RFC3339, "2006-01-02T15:04:05.000-0700", time.DateTime, "02/Jan/06 3:04 PM", "2/1/2006 15:04", "1/2/06 3:04 PM"}
	testutil.CheckProperty(t, 1000, func(t *rapid.T) {
		want := time.Unix(60*rapid.Int64Range(17e6, 32e6).Draw(t, "minutes"), 0).UTC()
		layout := rapid.SampledFrom(layouts).Draw(t, "layout")
		var dates calendar
		dates.learn(time.Date(2026, 3, 25, 0, 0, 0, 0, time.UTC).Format(layout))
		if got, _, err := dates.parse(want.Format(layout)); err != nil || !got.Equal(want) {
			t.Fatalf("%s gives %v, %v", want.Format(layout), got, err)
		}
	})
}

func TestAnyCellComesBack(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", ",", ";", "\t", "|", `"`, "\n", " ", "id", "title", "=1+1", "漢"})
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		body := "x" + strings.Join(rapid.SliceOfN(pieces, 0, 10).Draw(t, "pieces"), "") + "x"
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator")
		_ = writer.WriteAll([][]string{{"id", "title", "body"}, {"7", "T", body}})
		entries, err := parse(strings.NewReader(text.String()), map[string]bool{"7": true})
		if err != nil || len(entries) != 1 || entries[0].issue.Body[0].Text != body {
			t.Fatalf("%q gives %v, %v", &text, entries, err)
		}
	})
}
