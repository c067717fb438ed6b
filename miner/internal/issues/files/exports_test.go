package files

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

func TestTrackersExports(t *testing.T) {
	twelve := issues.Ref{Project: home, Key: "12"}
	outside := issues.Ref{Project: issues.Outside, Key: "12"}
	key := issues.Ref{Key: "ENG-1"}
	for name, c := range map[string]struct {
		text string
		ref  issues.Ref
		want string
	}{
		"Azure's CSV": {
			"ID,Work Item Type,Title 1,Title 2,Tags,Created Date,Description,Repro Steps\n" +
				`12,Bug,,T,ui; db,2/20/2026 9:30:00 AM,"<div>a_b &lt; *c &amp;&nbsp;d</div>","<ol><li>Run</li></ol><pre>if a &lt; b:` + "\n  f()</pre>\"",
			outside, "T|a_b < *c & d\n\n## Repro Steps\n\n1. Run\n\n```\nif a < b:\n  f()\n```|true|02-20 09:30|[Bug ui db]|",
		},
		"Azure's JSON": {
			`{"count":1,"value":[{"id":12,"fields":{"System.WorkItemType":"Bug","System.Title":"T","System.CreatedDate":"2026-02-20T09:30:00.12Z",
				"System.CreatedBy":{"displayName":"Ann"},"Microsoft.VSTS.TCM.ReproSteps":"Run <b>it</b>"},"url":"https://dev.azure.com/a/b/_apis/wit/workItems/12"}]}`,
			twelve, "T|Run **it**|true|02-20 09:30|[Bug]|https://dev.azure.com/a/b/_workitems/edit/12",
		},
		"Azure's Markdown": {
			`[{"id":12,"fields":{"System.WorkItemType":"Task","System.Title":"T","System.Description":"a <br>\nb"},
				"multilineFieldsFormat":{"System.Description":"markdown"}}]`,
			outside, "T|a <br>\nb|true|01-01 00:00|[Task]|",
		},
		"Linear's CSV": {
			"ID,Team,Title,Description,Labels,Created,Completed\nENG-1,Eng,'-v' fails,'> B,\"Bug, ui\",Fri Feb 20 2026 10:30:00 GMT+0100 (CET),\n",
			key, "'-v' fails|> B|true|02-20 09:30|[Bug ui]|",
		},
		"Linear's JSON": {
			`{"data": {"issues": {"nodes": [{"id":"9cfb482a","team":{"name":"Eng"},"identifier":"ENG-1","number":1,"title":"T","description":"B",
				"createdAt":"2026-02-20T09:30:00.000Z","labels":{"nodes":[{"name":"Bug"}]},
				"comments":{"nodes":[{"body":"C","createdAt":"2026-02-21T00:00:00.000Z"}]}}],"pageInfo":{"hasNextPage":false}}}}`,
			key, "T|B|true|02-20 09:30|[Bug]||02-21 00:00 C",
		},
		"GraphQL's edges": {
			`{"data":{"repository":{"issues":{"edges":[{"cursor":"x","node":{"number":12,"title":"T","body":"<p>B</p>"}}]}}}}`,
			twelve, "T|<p>B</p>|true|01-01 00:00|[]|",
		},
		"GitLab's CSV": {
			"Title,Description,Issue ID,URL,Created At (UTC),Labels\nT,B,12,https://github.com/acme/lib/-/issues/12,2026-02-20 09:30:00,\"a,b\"\n",
			twelve, "T|B|true|02-20 09:30|[a b]|https://github.com/acme/lib/-/issues/12",
		},
		"Redmine's CSV": {
			"#,Project,Tracker,Subject,Created,Description\n12,Lib,Bug,T,02/20/2026 09:30 AM,B\n", twelve, "T|B|true|02-20 09:30|[Bug]|",
		},
		"Redmine's JSON": {
			`{"issues":[{"id":12,"project":{"id":1,"name":"Lib"},"tracker":{"name":"Bug"},"subject":"T","description":"Cure","created_on":"2026-02-20T09:30:00Z",
				"journals":[{"notes":"","created_on":"2026-03-11T00:00:00Z","details":[{"name":"description","old_value":"B"}]},
				{"notes":"Secret","private_notes":true,"created_on":"2026-02-21T00:00:00Z"}]}],"total_count":1}`,
			twelve, "T|B|true|02-20 09:30|[Bug]|",
		},
		"Redmine's single issues, which alone have journals": {
			`{"issue":{"id":11,"subject":"S","description":"A"}}
			{"issue":{"id":12,"tracker":{"id":1,"name":"Bug"},"subject":"T","description":"Cure","created_on":"2026-02-20T09:30:00Z",
				"journals":[{"notes":"","created_on":"2026-03-11T00:00:00Z","details":[{"name":"description","old_value":"B"}]}]}}`,
			twelve, "T|B|true|02-20 09:30|[Bug]|",
		},
		"GitLab's CSV of work items": {
			"ID,IID,Title,Description,Type,Created At (UTC),Parent IID\n170001,12,T,B,Issue,2026-02-20 09:30:00,3\n",
			twelve, "T|B|true|02-20 09:30|[Issue]|",
		},
		"Shortcut's search": {
			`{"epics":{"data":[{"id":12,"name":"E","description":"Not this"}]},"stories":{"data":[{"id":12,"name":"T","story_type":"bug",
				"description":"B","completed":false,"completed_at":null,"created_at":"2026-02-20T09:30:00Z"}],"next":null,"total":1}}`,
			issues.Ref{Key: "SC-12"}, "T|B|true|02-20 09:30|[bug]|",
		},
		"YouTrack's CSV": {
			"Issue Id,Project,Summary,Created,Type,Description\nENG-1,Eng,T,\"Friday, February 20, 2026 9:30:00 AM UTC\",Bug,B\n",
			key, "T|B|true|02-20 09:30|[Bug]|",
		},
		"YouTrack's JSON": {
			`[{"id":"2-7","idReadable":"ENG-1","summary":"T","description":"B","created":1771579800000,"$type":"Issue"}]`,
			key, "T|B|true|02-20 09:30|[Issue]|",
		},
		"Shortcut's CSV": {
			"id,name,type,requester,description,is_completed,created_at\n12,T,bug,ann@example.com,B,true,2026/02/20 09:30:00\n",
			issues.Ref{Key: "SC-12"}, "T|B|true|02-20 09:30|[bug]|",
		},
		"Bugzilla's JSON": {
			`{"bugs":[{"id":12,"product":"Lib","summary":"T","creation_time":"2026-02-20T09:30:00Z",
				"comments":[{"text":"B"},{"text":"C","creation_time":"2026-02-21T00:00:00Z"}]}]}`,
			outside, "T|B|true|02-20 09:30|[]||02-21 00:00 C",
		},
		"other names": {
			"Ticket No.,Issue Title,Project description,Issue Description\n12,T,Not this,B\n", twelve, "T|B|true|01-01 00:00|[]|",
		},
		"a forge's issue is no work item": {
			`{"number":12,"title":"T","body":"B","url":"https://github.com/acme/lib/issues/12"}`, outside, "",
		},
	} {
		if got := lookUp(t, c.text, c.ref); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestAWorkItemIsNotTheForgesIssue(t *testing.T) {
	byKey := map[string][]entry{"12": {{issues.Ref{Project: issues.Outside, Key: "12"}, &issues.Issue{}}}}
	if (&Source{home: home, onForge: true}).choose(issues.Ref{Project: home, Key: "12"}, byKey) != nil {
		t.Error("#12 was taken for AB#12")
	}
}

func TestOnlyWhatIsWantedIsKept(t *testing.T) {
	// The last issue alone shows that days come first.
	entries, err := parse(strings.NewReader("id,body,created\n1,a,01/02/2026\n2,b,soon\n3,c,25/02/2026\n"), map[string]bool{"1": true})
	if err != nil || len(entries) != 1 || entries[0].issue.Opened.Format("2006-01-02") != "2026-02-01" {
		t.Errorf("got %v, %v", entries, err)
	}
}

// endless repeats a byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestAnIssueIsBounded(t *testing.T) {
	testutil.Slow(t)
	for _, start := range []string{"id,body\n1,\"", `[{"id":1,"body":"`} {
		if _, err := parse(io.MultiReader(strings.NewReader(start), endless('a')), nil); !errors.Is(err, errIssueTooLarge) {
			t.Errorf("%q: got %v", start, err)
		}
	}
	for _, start := range []string{"id,body\n1,a\n", `[{"id":1,"body":"a"}]`} {
		padded := io.MultiReader(strings.NewReader(start), io.LimitReader(endless('\n'), maxIssue+headSize))
		if entries, err := parse(padded, map[string]bool{"1": true}); err != nil || len(entries) != 1 {
			t.Errorf("%q and empty lines: got %v, %v", start, entries, err)
		}
	}
}
