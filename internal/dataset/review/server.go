package review

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"hash/crc32"
	"html/template"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/fixmine/fixmine/task"
)

//go:embed static
var static embed.FS

var pageTemplate = template.Must(template.New("task.html").Funcs(template.FuncMap{
	"join": strings.Join, "plus": func(a, b int) int { return a + b },
}).ParseFS(static, "static/task.html"))

// Desk is the dataset under review. It is called once at a time.
type Desk interface {
	// Refresh takes in what others have changed in the directory.
	Refresh(ctx context.Context) error
	// IDs are in the order of review.
	IDs() []string
	Open(id string) Sheet
	// Preview examines a task with another statement, and stores nothing.
	Preview(ctx context.Context, id, statement string) (task.Task, error)
	// Save stores the edits that it does not refuse. It is safe to retry.
	Save(ctx context.Context, id string, change Change) (map[string]Refusal, error)
	Image(name string) ([]byte, error)
}

// Sheet is what there is to show of one task.
type Sheet struct {
	Form
	Others Decisions
	// Output is what the tests printed before the fix, if that was kept.
	Output string
}

// ServeOptions configure [Serve].
type ServeOptions struct {
	// Scope is the same for each review of one directory by one person. The browser keeps unsaved changes under it.
	Scope string
	// Port 0 is the scope's own, or any if that is taken.
	Port int
	// Ready is told the page's address.
	Ready func(address string)
}

type server struct {
	mu           sync.Mutex
	desk         Desk
	scope, token string
}

// Serve serves until ctx ends.
func Serve(ctx context.Context, desk Desk, opts ServeOptions) error {
	listener, err := listen(opts)
	if err != nil {
		return fmt.Errorf("serving the page: %w; choose another --port", err)
	}
	// The token is new each time: whoever takes the port after a stop hears the old one from an open tab.
	s := &server{desk: desk, scope: opts.Scope, token: rand.Text()}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{number}", s.inTurn(s.show))
	routes.HandleFunc("GET /{number}/{image}", s.inTurn(s.image))
	routes.HandleFunc("POST /save", s.inTurn(s.save))
	routes.HandleFunc("POST /preview", s.inTurn(s.preview))
	routes.Handle("GET /static/{file}", http.FileServerFS(static))
	web := &http.Server{Handler: s.guard(http.StripPrefix("/"+s.token, routes)), ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	opts.Ready("http://" + listener.Addr().String() + "/" + s.token + "/1")
	if err = web.Serve(listener); errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	s.mu.Lock() // A save that has begun ends first.
	return err
}

// listen prefers one port for a scope, because a browser keeps unsaved changes for each port apart.
func listen(opts ServeOptions) (net.Listener, error) {
	if opts.Port == 0 {
		const first, count = 20000, 12000 // The system hands out those above by itself.
		port := first + crc32.ChecksumIEEE([]byte(opts.Scope))%count
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", fmt.Sprint("127.0.0.1:", opts.Port))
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
			http.Error(w, "Open the address that `fixmine review` has printed last.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-ancestors 'none'; form-action 'none'")
		w.Header().Set("X-Content-Type-ServeOptions", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func (s *server) inTurn(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		err := handle(w, r)
		if errors.Is(err, errNoTask) {
			http.Error(w, err.Error(), http.StatusNotFound)
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		}
	}
}
