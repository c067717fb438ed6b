package dataset

import (
	"iter"
	"reflect"

	"github.com/fixmine/fixmine/task"
)

// row is [task.Task] with the Parquet schema. Each is converted to the other,
// so a field added to one alone does not compile.
type row struct {
	Repo                   string   `parquet:"repo"`
	InstanceID             string   `parquet:"instance_id"`
	BaseCommit             string   `parquet:"base_commit"`
	Patch                  string   `parquet:"patch"`
	TestPatch              string   `parquet:"test_patch"`
	ProblemStatement       string   `parquet:"problem_statement"`
	HintsText              string   `parquet:"hints_text"`
	CreatedAt              string   `parquet:"created_at"`
	Version                string   `parquet:"version"`
	EnvironmentSetupCommit string   `parquet:"environment_setup_commit"`
	FailToPass             []string `parquet:"FAIL_TO_PASS,list"`
	PassToPass             []string `parquet:"PASS_TO_PASS,list"`
	FixCommit              string   `parquet:"fix_commit"`
	LandedAt               string   `parquet:"landed_at"`
	SealedCommit           string   `parquet:"sealed_commit"`
	Kind                   string   `parquet:"kind"`
	License                string   `parquet:"license"`
	Language               string   `parquet:"language"`
	Environment            string   `parquet:"environment"`
	StatementSource        string   `parquet:"statement_source"`
	IssueURLs              []string `parquet:"issue_urls,list"`
	Interface              string   `parquet:"interface"`
	Flags                  []string `parquet:"flags,list"`
	Subsets                []string `parquet:"subsets,list"`
	Difficulty             string   `parquet:"difficulty"`
	ImageAssets            []string `parquet:"image_assets,list"`
	Evidence               string   `parquet:"evidence"`
	TestedHunks            string   `parquet:"tested_hunks"`
	DroppedTests           []string `parquet:"dropped_tests,list"`
}

// Column is a string or a list of strings, and never null.
type Column struct {
	Name string
	List bool
}

// Columns returns the columns, in order.
func Columns() []Column { return columns }

var columns = func() []Column {
	var columns []Column
	for field := range reflect.TypeFor[task.Task]().Fields() {
		columns = append(columns, Column{Name: field.Tag.Get("json"), List: field.Type.Kind() == reflect.Slice})
	}
	return columns
}()

// Texts yields each string of a task with its column.
func Texts(t task.Task) iter.Seq2[Column, string] {
	return func(yield func(Column, string) bool) {
		fields := reflect.ValueOf(t)
		for i, column := range columns {
			texts, isList := reflect.TypeAssert[[]string](fields.Field(i))
			if !isList {
				texts = []string{fields.Field(i).String()}
			}
			for _, text := range texts {
				if !yield(column, text) {
					return
				}
			}
		}
	}
}

// task gives the row with empty lists in the place of nil, which JSON would
// show as null.
func (r row) task() task.Task {
	lists := []*[]string{&r.FailToPass, &r.PassToPass, &r.IssueURLs, &r.Flags, &r.Subsets, &r.ImageAssets, &r.DroppedTests}
	for _, list := range lists {
		if *list == nil {
			*list = []string{}
		}
	}
	return task.Task(r)
}
