// Package page serves the review page, on the loopback alone. A task's text is a
// stranger's, so it is only ever shown as text, and the page runs no script but its own.
package page

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"mime"
	"net"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fixmine/fixmine/internal/review"
	"github.com/fixmine/fixmine/task"
)

//go:embed static
var static embed.FS

var pageTemplate = template.Must(template.New("task.html").Funcs(template.FuncMap{
	"has": slices.Contains[[]string], "join": strings.Join, "plus": func(a, b int) int { return a + b },
	"is": func(rating *int, value int) bool { return rating != nil && *rating == value },
}).ParseFS(static, "static/task.html"))

// Desk is the dataset under review. It is called once at a time.
type Desk interface {
	// IDs are in the order of review, which does not change.
	IDs() []string
	Open(id string) Sheet
	// Preview examines a task with another statement, and stores nothing.
	Preview(ctx context.Context, id, statement string) (task.Task, error)
	Save(ctx context.Context, d review.Decision, statement string) error
	Image(name string) ([]byte, error)
}

// Sheet is what there is to show of one task.
type Sheet struct {
	task.Task
	// Tests are the fail-to-pass tests, the dropped ones too.
	Tests []string
	// Output is what the tests printed before the fix, if that was kept.
	Output string
	Own    review.Decision
	Others review.Decisions
}

type server struct {
	mu          sync.Mutex
	desk        Desk
	host, token string
}

// Serve tells ready the page's address, and serves until ctx ends. Port 0 is any.
func Serve(ctx context.Context, desk Desk, port int, ready func(address string)) error {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return fmt.Errorf("serving the page: %w; choose another --port", err)
	}
	s := &server{desk: desk, host: listener.Addr().String(), token: rand.Text()}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{number}", s.onTask(s.show))
	routes.HandleFunc("GET /{number}/{image}", s.onTask(s.image))
	routes.HandleFunc("POST /{number}/{action}", s.onTask(s.change))
	routes.Handle("GET /static/{file}", http.FileServerFS(static))
	web := &http.Server{Handler: s.guard(http.StripPrefix("/"+s.token, routes)), ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	ready("http://" + s.host + "/" + s.token + "/1")
	if err = web.Serve(listener); errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	s.mu.Lock() // A save that has begun ends first.
	return err
}

// guard keeps other sites out: they cannot know the token, nor send this Host or Origin.
// Any port of the loopback's will do, since SSH may forward one.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, _ := net.SplitHostPort(r.Host)
		token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		origin := r.Header.Get("Origin")
		if host != "127.0.0.1" && host != "localhost" || subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1 ||
			origin != "http://"+r.Host && (origin != "" || r.Method != http.MethodGet) {
			http.Error(w, "Open the address that `fixmine review` has printed.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-ancestors 'none'; form-action 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func (s *server) onTask(handle func(w http.ResponseWriter, r *http.Request, number int, sheet Sheet) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if number, _ := strconv.Atoi(r.PathValue("number")); number < 1 || number > len(s.desk.IDs()) {
			http.NotFound(w, r)
		} else if err := handle(w, r, number, s.desk.Open(s.desk.IDs()[number-1])); err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		}
	}
}

type view struct {
	Sheet
	Number, Count  int
	Evidence       []task.Evidence
	Fix, TestFiles []file
	Times          []string
}

func (s *server) view(number int, sheet Sheet) view {
	evidence := sheet.ReadEvidence()
	return view{sheet, number, len(s.desk.IDs()), evidence, highlight(sheet.Patch, evidence), highlight(sheet.TestPatch, evidence), review.Times}
}

func (s *server) show(w http.ResponseWriter, _ *http.Request, number int, sheet Sheet) error {
	return pageTemplate.Execute(w, s.view(number, sheet))
}

func (s *server) image(w http.ResponseWriter, r *http.Request, _ int, sheet Sheet) error {
	i, err := strconv.Atoi(r.PathValue("image"))
	if err != nil || i < 0 || i >= len(sheet.ImageAssets) || !slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, path.Ext(sheet.ImageAssets[i])) {
		return errors.New("there is no such image")
	}
	data, err := s.desk.Image(sheet.ImageAssets[i])
	if err == nil {
		w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(sheet.ImageAssets[i])))
		_, err = w.Write(data)
	}
	return err
}

// change saves or previews, and answers with the page as it then is.
func (s *server) change(w http.ResponseWriter, r *http.Request, number int, sheet Sheet) (err error) {
	var asked struct {
		Decision review.Decision
		Text     string
		// Seen is that of the task as the page was showing it.
		Seen string
	}
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 8<<20)).Decode(&asked); err != nil {
		return err
	}
	asked.Decision.InstanceID = sheet.InstanceID
	if r.PathValue("action") == "preview" {
		sheet.Task, err = s.desk.Preview(r.Context(), sheet.InstanceID, asked.Text)
	} else if asked.Seen != review.Seen(sheet.Task) {
		err = errors.New("the statement was changed in another tab; reload this one")
	} else if err = s.desk.Save(context.WithoutCancel(r.Context()), asked.Decision, asked.Text); err == nil {
		sheet = s.desk.Open(sheet.InstanceID)
	}
	if err != nil {
		return err
	}
	return s.show(w, r, number, sheet)
}

// Seen is for the page to send back.
func (v view) Seen() string { return review.Seen(v.Task) }
