package image

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/java"
)

// RelayVariable is the build argument that says where a build finds the user's settings.
// Engines keep the proxy arguments out of an image's history and their cache keys,
// and no installer needs this one.
const RelayVariable = "ftp_proxy"

const doorScheme = "fixmine://"

// ServeNetwork offers the user's proxy, registry and certificate settings on the
// loopback, so that they reach a build in no file. It returns the value for [RelayVariable].
func ServeNetwork(ctx context.Context) (address string, _ io.Closer, _ error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	settings := gather(ctx)
	secret := "/" + rand.Text()
	mux := http.NewServeMux()
	mux.HandleFunc(secret, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(settings) })
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return doorScheme + listener.Addr().String() + secret, server, nil
}

// JoinNetwork makes the settings behind [RelayVariable], if any, those of this process.
// leave removes their files, before the layer is made.
func JoinNetwork(ctx context.Context) (leave func() error, err error) {
	var written []string
	leave = func() (err error) {
		for _, name := range written {
			err = errors.Join(err, os.RemoveAll(name))
		}
		return err
	}
	address, ok := strings.CutPrefix(os.Getenv(RelayVariable), doorScheme)
	if !ok {
		return leave, nil
	}
	settings, err := fetch(ctx, "http://"+address)
	if err != nil {
		return leave, fmt.Errorf("the engine is on another machine, so your registry and certificate settings do not reach it; put those that it needs in the base image: %w", err)
	}
	write := func(name string, data []byte) {
		written = append(written, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, data, 0o644))
	}
	for name, data := range settings.Files {
		settings.Env[name] = "/run/fixmine-" + strconv.Itoa(len(written))
		write(settings.Env[name], data)
	}
	for name, data := range settings.Home {
		write(filepath.Join(os.Getenv("HOME"), name), data)
	}
	if store := settings.Env[java.TrustStoreVariable]; store != "" {
		settings.Env["JAVA_TOOL_OPTIONS"] = strings.TrimSpace("-Djavax.net.ssl.trustStore=" + store + " " + settings.Env["JAVA_TOOL_OPTIONS"])
	}
	for name, value := range settings.Env {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return leave, err
}

func fetch(ctx context.Context, url string) (settings language.NetworkSettings, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return settings, err
	}
	response, err := (&http.Client{Transport: &http.Transport{}, Timeout: 10 * time.Second}).Do(request) // It takes no proxy.
	if err != nil {
		return settings, errors.Unwrap(err) // The address is a secret.
	}
	defer response.Body.Close()
	return settings, json.NewDecoder(response.Body).Decode(&settings)
}
