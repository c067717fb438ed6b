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

// Desk is the dataset under review. Its methods are never called concurrently.
type Desk interface {
	// Refresh reads what others have changed in the directory.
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
	// Port 0 means one that is derived from Scope, or any free port if that one is taken.
	Port int
	// Ready is told the page's address.
	Ready func(address string)
}

type server struct {
	mu           sync.Mutex
	desk         Desk
	scope, token string
}

// Serve serves the review page on the loopback interface until ctx ends. A task's text is untrusted,
// so it is only ever shown as text, and the page runs no script but its own.
func Serve(ctx context.Context, desk Desk, opts ServeOptions) error {
	listener, err := listen(opts)
	if err != nil {
		return fmt.Errorf("serving the page: %w; choose another --port", err)
	}
	// The token is new each time, because an open tab sends the old one to whatever listens on the port next.
	s := &server{desk: desk, scope: opts.Scope, token: rand.Text()}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{number}", s.inTurn(s.show))
	routes.HandleFunc("GET /{number}/{image}", s.inTurn(s.image))
	routes.HandleFunc("POST /save", s.inTurn(s.save))
	routes.HandleFunc("POST /preview", s.inTurn(s.preview))
	routes.Handle("GET /static/{file}", http.FileServerFS(static))
	web := &http.Server{Handler: s.guard(http.StripPrefix("/"+s.token, routes)), ReadHeaderTimeout: time.Minute}
	stop := context.AfterFunc(ctx, func() { _ = web.Close() })
	defer stop()
	opts.Ready("http://" + listener.Addr().String() + "/" + s.token + "/1")
	err = web.Serve(listener)
	s.mu.Lock() // Wait for a save that has begun, and let no other begin.
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// listen prefers one port for a scope, because a browser stores unsaved changes per port.
func listen(opts ServeOptions) (net.Listener, error) {
	if opts.Port == 0 {
		const first, count = 20000, 12000 // The ephemeral ports start above these.
		port := first + crc32.ChecksumIEEE([]byte(opts.Scope))%count
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", fmt.Sprint("127.0.0.1:", opts.Port))
}

// guard keeps other sites out: they cannot know the token, nor send this Host or Origin.
// Any port is accepted in those, since SSH may forward one.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, _ := net.SplitHostPort(r.Host)
		token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		origin := r.Header.Get("Origin")
		isLocal := host == "127.0.0.1" || host == "localhost"
		hasToken := subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) == 1
		isSameOrigin := origin == "http://"+r.Host || origin == "" && r.Method == http.MethodGet
		if !isLocal || !hasToken || !isSameOrigin {
			http.Error(w, "Open the address that `fixmine review` has printed last.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; "+
			"img-src 'self'; connect-src 'self'; frame-ancestors 'none'; form-action 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// inTurn handles one request at a time, and turns an error into a status.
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
