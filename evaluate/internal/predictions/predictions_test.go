package predictions

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/seeded"
)

func TestEachFormGivesTheSame(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		patches := rapid.SliceOfN(rapid.String(), 1, 4).Draw(t, "patches")
		var lines string
		var list []map[string]string
		byID := map[string]map[string]string{}
		for i, patch := range patches {
			id := fmt.Sprint("a__b-", i)
			list, byID[id] = append(list, map[string]string{"instance_id": id, "model_patch": patch}), map[string]string{"model_patch": patch}
			line, _ := json.Marshal(list[i])
			lines += string(line) + "\n\n"
		}
		asList, _ := json.MarshalIndent(list, "", " ")
		asMap, _ := json.Marshal(byID)
		for _, text := range []string{lines, string(asList), string(asMap)} {
			found, err := parse([]byte(text))
			if err != nil || len(found) != len(patches) {
				t.Fatalf("%v, %v from %s", found, err, text)
			}
			for i, p := range found {
				if p.InstanceID != fmt.Sprint("a__b-", i) || p.Patch != patches[i] {
					t.Fatalf("%+v from %s", p, text)
				}
			}
			cut := rapid.IntRange(0, len(text)).Draw(t, "cut")
			if part, err := parse([]byte(text[:cut])); err == nil && part[len(part)-1].Patch != patches[len(part)-1] {
				t.Fatalf("a cut file gives %+v", part)
			}
		}
	})
}

func TestErrorsNameTheLine(t *testing.T) {
	const good = `{"instance_id":"a","model_patch":null}` + "\n"
	for text, want := range map[string]string{
		"":                                  "no prediction",
		"[]":                                "no prediction",
		"diff --git ":                       "line 1: not JSON",
		good + good:                         `line 2: "a" has a prediction on line 1`,
		good + "\n" + `{"instance_id":"b"}`: "line 3: model_patch is missing",
		good + `{"instance_id":"b","model_patch":5}`:               "line 2: model_patch",
		good + `{"instance_id":"b","model_patch":""` + "\n" + good: "line 2: not JSON",
		good + `{"instance_id":7,"model_patch":""}`:                "line 2: each prediction",
		"[\n" + good + ",\n" + `{"model_patch":""}]`:               "line 4: no instance_id",
		"[\n" + good + good + "]":                                  "line 3: not JSON",
		"{\n \"b\": " + good + "}":                                 `line 2: the instance_id "a" stands under the key "b"`,
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}
