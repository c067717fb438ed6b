package review

import (
	"context"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/task"
)

var errNoTask = errors.New("the dataset has no such task")

// maxRequest has room for several statements of the greatest length, since an edit lists those that it may replace.
const maxRequest = 16 << 20

// view is the data of the page's template.
type view struct {
	task.Task
	Others                  Decisions
	Reviewer, Scope, Output string
	// Fields is the form's values as JSON.
	Fields         string
	Number, Count  int
	Evidence       []task.Evidence
	Fix, TestFiles []file
	Times          []string
}

func (s *server) view(sheet Sheet) view {
	t := sheet.Task
	evidence := t.ReadEvidence()
	fields, _ := json.Marshal(sheet.Fields()) // Strings always encode.
	return view{
		Task: t, Others: sheet.Others, Reviewer: sheet.Decision.Reviewer, Scope: s.scope, Output: sheet.Output,
		Fields: string(fields), Number: slices.Index(s.desk.IDs(), t.InstanceID) + 1, Count: len(s.desk.IDs()),
		Evidence: evidence, Fix: highlight(t.Patch, evidence), TestFiles: highlight(t.TestPatch, evidence), Times: Times,
	}
}

// open finds the task that a URL names, by its id if the query has one and otherwise by its number.
func (s *server) open(r *http.Request) (Sheet, error) {
	ids := s.desk.IDs()
	number, _ := strconv.Atoi(r.PathValue("number"))
	if id := r.URL.Query().Get("id"); id != "" {
		number = slices.Index(ids, id) + 1
	}
	if number < 1 || number > len(ids) {
		return Sheet{}, errNoTask
	}
	return s.desk.Open(ids[number-1]), nil
}

func (s *server) show(w http.ResponseWriter, r *http.Request) error {
	if err := s.desk.Refresh(context.WithoutCancel(r.Context())); err != nil {
		return err
	}
	sheet, err := s.open(r)
	if err != nil {
		return err
	}
	return pageTemplate.Execute(w, s.view(sheet))
}

func (s *server) image(w http.ResponseWriter, r *http.Request) error {
	sheet, err := s.open(r)
	if err != nil {
		return err
	}
	names := sheet.Task.ImageAssets
	i, err := strconv.Atoi(r.PathValue("image"))
	if err != nil || i < 0 || i >= len(names) ||
		!slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, path.Ext(names[i])) {
		return errors.New("there is no such image")
	}
	data, err := s.desk.Image(names[i])
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(names[i])))
	_, err = w.Write(data)
	return err
}

// request names its task by id, since the order of the tasks can change when the server restarts.
type request struct {
	ID string `json:"id"`
	Change
}

func (s *server) read(w http.ResponseWriter, r *http.Request) (request, error) {
	var asked request
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&asked); err != nil {
		return asked, err
	}
	if !slices.Contains(s.desk.IDs(), asked.ID) {
		return asked, errNoTask
	}
	return asked, nil
}

func (s *server) preview(w http.ResponseWriter, r *http.Request) error {
	asked, err := s.read(w, r)
	if err != nil {
		return err
	}
	sheet := s.desk.Open(asked.ID)
	sheet.Task, err = s.desk.Preview(r.Context(), asked.ID, asked.Read)
	if err != nil {
		return err
	}
	return s.answer(w, sheet, nil)
}

func (s *server) save(w http.ResponseWriter, r *http.Request) error {
	ctx := context.WithoutCancel(r.Context()) // The tab may be closing.
	if err := s.desk.Refresh(ctx); err != nil {
		return err
	}
	asked, err := s.read(w, r)
	if err != nil {
		return err
	}
	refused, err := s.desk.Save(ctx, asked.ID, asked.Change)
	if err != nil {
		return err
	}
	return s.answer(w, s.desk.Open(asked.ID), refused)
}

// answer sends the updated page, and the edits that were refused.
func (s *server) answer(w http.ResponseWriter, sheet Sheet, refused map[string]Refusal) error {
	var page strings.Builder
	if err := pageTemplate.Execute(&page, s.view(sheet)); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(map[string]any{"page": page.String(), "refused": refused})
}
