package predictions

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

func parseAll(text io.Reader, limit int64) (found []Prediction, err error) {
	err = parse(text, limit, func(p Prediction) error {
		found = append(found, p)
		return nil
	})
	return found, err
}

func TestEachFormGivesTheSame(t *testing.T) {
	testutil.CheckProperty(t, 200, func(t *rapid.T) {
		patches := rapid.SliceOfN(rapid.String(), 1, 4).Draw(t, "patches")
		var lines string
		var list []map[string]string
		byID := map[string]map[string]string{}
		for i, patch := range patches {
			id := fmt.Sprint("a__b-", i)
			list = append(list, map[string]string{"instance_id": id, "model_patch": patch})
			byID[id] = map[string]string{"model_patch": patch}
			line, _ := json.Marshal(list[i])
			lines += string(line) + "\n\n"
		}
		asList, _ := json.MarshalIndent(list, "", " ")
		asMap, _ := json.Marshal(byID)
		for _, text := range []string{lines, string(asList), string(asMap)} {
			found, err := parseAll(strings.NewReader(text), 1<<20)
			if err != nil || len(found) != len(patches) {
				t.Fatalf("%v, %v from %s", found, err, text)
			}
			for i, p := range found {
				if p.InstanceID != fmt.Sprint("a__b-", i) || p.Patch != patches[i] {
					t.Fatalf("%+v from %s", p, text)
				}
			}
			cut := rapid.IntRange(0, len(text)).Draw(t, "cut")
			if part, err := parseAll(iotest.OneByteReader(strings.NewReader(text[:cut])), 1<<20); err == nil &&
				part[len(part)-1].Patch != patches[len(part)-1] {
				t.Fatalf("a cut file gives %+v", part)
			}
		}
	})
}

func TestErrorsNameTheLine(t *testing.T) {
	const good = `{"instance_id":"a","model_patch":null}` + "\n"
	for text, want := range map[string]string{
		"":                         "no prediction",
		"[]":                       "no prediction",
		"diff --git ":              "line 1: not JSON",
		strings.Repeat("1", 1<<20): "line 1: not JSON",
		`{"a":{},` + "\n" + `"b":{"model_patch":""}}`:              "line 1: model_patch is missing",
		`{"a":{"model_patch":""},` + "\n" + `"b":"x"}`:             "line 2: each prediction",
		good + "\n" + `{"instance_id":"b"}`:                        "line 3: model_patch is missing",
		good + `{"instance_id":"b","model_patch":5}`:               "line 2: model_patch",
		good + `{"instance_id":"b","model_patch":""` + "\n" + good: "starts on line 2",
		good + `{"instance_id":7,"model_patch":""}`:                "line 2: each prediction",
		"[\n" + good + ",\n" + `{"model_patch":""}]`:               "line 4: no instance_id",
		"[\n" + good + good + "]":                                  "line 3: not JSON",
		"{\n \"b\": " + good + "}":                                 `line 2: the instance_id "a" stands under the key "b"`,
	} {
		if _, err := parseAll(strings.NewReader(text), 1<<20); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestRepeatsAndOtherFieldsAreTaken(t *testing.T) {
	const text = `{"info": {"cost": [1]}, "instance_id": "a", "model_patch": null}


		{"a": {"model_patch": "x"},
		 "a": {"model_patch": "y", "model_name_or_path": "m"}}`
	want := []Prediction{
		{InstanceID: "a", Line: 1},
		{InstanceID: "a", Patch: "x", Line: 4},
		{InstanceID: "a", Patch: "y", Model: "m", Line: 5},
	}
	for _, source := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		if got, err := parseAll(source, 100); err != nil || !slices.Equal(got, want) {
			t.Errorf("%+v, %v", got, err)
		}
	}
}

func TestAPatchIsWholeOrTooLarge(t *testing.T) {
	const limit = 5000
	testutil.CheckProperty(t, 200, func(t *rapid.T) {
		end := rapid.StringOf(rapid.RuneFrom([]rune("a\"\\\n<é語😀"))).Draw(t, "end")
		patch := strings.Repeat("x", limit-rapid.IntRange(0, 12).Draw(t, "room")) + end
		line, _ := json.Marshal(map[string]string{"instance_id": "a", "model_patch": patch, "output": patch + patch})
		want := Prediction{InstanceID: "a", Patch: patch, Line: 1}
		if len(patch) > limit {
			want = Prediction{InstanceID: "a", TooLarge: true, Line: 1}
		}
		got, err := parseAll(strings.NewReader(string(line)), limit)
		if err != nil || len(got) != 1 || got[0] != want {
			t.Fatalf("%d predictions, %v", len(got), err)
		}
	})
}

// endless repeats one byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLongPatchesAndSpaceAreNotHeldInMemory(t *testing.T) {
	const size = 16 << 20
	source := io.MultiReader(
		strings.NewReader(`[{"instance_id":"a","model_patch":"`), io.LimitReader(endless('x'), size), strings.NewReader(`"},`),
		io.LimitReader(endless('\n'), size), strings.NewReader(`{"instance_id":"b","model_patch":"y"}]`),
	)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got, err := parseAll(source, 1<<16)
	runtime.ReadMemStats(&after)
	want := []Prediction{{InstanceID: "a", TooLarge: true, Line: 1}, {InstanceID: "b", Patch: "y", Line: size + 1}}
	if taken := after.TotalAlloc - before.TotalAlloc; err != nil || !slices.Equal(got, want) || taken > size/8 {
		t.Errorf("%+v, %v, in %d bytes", got, err, taken)
	}
}
