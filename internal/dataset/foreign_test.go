package dataset

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/parquet-go/parquet-go"

	"github.com/fixmine/fixmine/task"
)

func TestReadForeign(t *testing.T) {
	type row[T any] struct {
		ID    *string `parquet:"instance_id" json:"instance_id"`
		Patch string  `parquet:"patch" json:"patch"`
		Tests T       `parquet:"FAIL_TO_PASS" json:"FAIL_TO_PASS"`
		Stars int     `parquet:"stars" json:"stars"`
	}
	dir, id := t.TempDir(), "a__b-1"
	listed, quoted := []row[[]string]{{&id, "é\r\n", []string{"x", "y"}, 3}}, []row[string]{{&id, "é\r\n", `["x", "y"]`, 3}}
	list, _ := json.MarshalIndent(listed, "", " ")
	line, _ := json.Marshal(quoted[0])
	for _, err := range []error{
		parquet.WriteFile(dir+"/listed", listed), parquet.WriteFile(dir+"/quoted", quoted), os.WriteFile(dir+"/list", list, 0o644), os.WriteFile(dir+"/lines", line, 0o644),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"listed", "quoted", "list", "lines"} {
		got, err := ReadForeign(filepath.Join(dir, name))
		if diff := cmp.Diff([]task.Task{{InstanceID: id, Patch: "é\r\n", FailToPass: []string{"x", "y"}}}, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
	for text, want := range map[string]string{"": "no task", string(line) + "\n\n{": "line 3 is no JSON", "{}": "no instance_id", "PAR1 cut short": "damaged"} {
		_ = os.WriteFile(dir+"/bad", []byte(text), 0o644)
		if _, err := ReadForeign(dir + "/bad"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
