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

// RelayVariable is the build argument that tells a build where to fetch the user's settings. It has the name of a
// proxy variable that no installer uses, because engines keep those out of an image's history and cache keys.
const RelayVariable = "ftp_proxy"

const relayScheme = "fixmine://"

// ServeNetwork serves the user's proxy, registry and certificate settings on the loopback interface,
// so that they reach a build without being in its context. It returns the value for [RelayVariable].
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
	return relayScheme + listener.Addr().String() + secret, server, nil
}

// JoinNetwork applies the settings behind [RelayVariable], if any, to this process. leave removes
// their files, so that they do not end up in the image's layer. It is never nil.
func JoinNetwork(ctx context.Context) (leave func() error, err error) {
	var written []string
	leave = func() (err error) {
		for _, name := range written {
			err = errors.Join(err, os.RemoveAll(name))
		}
		return err
	}
	address, ok := strings.CutPrefix(os.Getenv(RelayVariable), relayScheme)
	if !ok {
		return leave, nil
	}
	settings, err := fetch(ctx, "http://"+address)
	if err != nil {
		return leave, fmt.Errorf("the engine is on another machine, so your registry and certificate settings do not reach it; "+
			"put those that it needs in the base image: %w", err)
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
		options := "-Djavax.net.ssl.trustStore=" + store + " " + settings.Env["JAVA_TOOL_OPTIONS"]
		settings.Env["JAVA_TOOL_OPTIONS"] = strings.TrimSpace(options)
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
	client := &http.Client{Transport: &http.Transport{}, Timeout: 10 * time.Second} // This transport uses no proxy.
	response, err := client.Do(request)
	if err != nil {
		return settings, errors.Unwrap(err) // The outer error quotes the URL, which is a secret.
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&settings)
	return settings, err
}
