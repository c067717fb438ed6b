package registries

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// What a setting can say about a proxy.
const (
	forHTTP  = "http"
	forHTTPS = "https"
	// forAll gives way to those two, and forTool, an installer's own setting, does not.
	forAll     = "all"
	forTool    = "tool"
	exceptions = "exceptions"
)

// proxyRoles is by a setting's name in lower case, without separators.
var proxyRoles = map[string]string{
	"httpproxy": forHTTP, "httpsproxy": forHTTPS, "allproxy": forAll, "noproxy": exceptions,
	"pipproxy": forTool, "cargohttpproxy": forTool,
	"npmconfigproxy": forTool, "npmconfighttpsproxy": forTool, "npmconfignoproxy": exceptions,
	"yarnhttpproxy": forHTTP, "yarnhttpsproxy": forHTTPS,
}

var separators = strings.NewReplacer("_", "", "-", "", ".", "")

// proxyRole is empty for a variable that says nothing about a proxy.
func proxyRole(name string) string { return proxyRoles[separators.Replace(strings.ToLower(name))] }

// keyRole is [proxyRole] for a key in a settings file.
func keyRole(key string) string {
	if key == "proxy" {
		return forTool
	}
	return proxyRole(key)
}

func (r *reader) setProxy(role, value string) {
	if role == exceptions {
		value = r.proxies[role] + "," + value
	}
	// This is how an .npmrc says that there is none.
	if value != "" && value != "null" && value != "false" {
		r.proxies[role] = value
	}
}

func (r *reader) upstream() httpproxy.Config {
	return httpproxy.Config{
		HTTPProxy:  cmp.Or(r.proxies[forTool], r.proxies[forHTTP], r.proxies[forAll]),
		HTTPSProxy: cmp.Or(r.proxies[forTool], r.proxies[forHTTPS], r.proxies[forAll]),
		NoProxy:    r.proxies[exceptions],
	}
}

// proxyVariables lead every installer but Java's to the proxy. Those of single
// installers win over the settings in a project's tree.
func proxyVariables(port int) []string {
	var env []string
	for _, name := range []string{
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy",
		"npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY", "CARGO_HTTP_PROXY",
	} {
		env = append(env, fmt.Sprintf("%s=http://127.0.0.1:%d", name, port))
	}
	// An install may start a server of its own.
	for _, name := range []string{"NO_PROXY", "no_proxy", "npm_config_noproxy"} {
		env = append(env, name+"=localhost,127.0.0.1")
	}
	return append(env, "NODE_USE_ENV_PROXY=1")
}

// javaVariables hold options for a JVM.
var javaVariables = []string{"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS", "MAVEN_OPTS", "GRADLE_OPTS"}

const javaProxyKey = `(https?\.(?:proxy(?:Host|Port|User|Password)|nonProxyHosts))`

var (
	javaProxyOption   = regexp.MustCompile(`-D` + javaProxyKey + `=(\S*)`)
	javaProxyProperty = regexp.MustCompile(`(?m)^[ \t]*systemProp\.` + javaProxyKey + `[ \t]*[=:][ \t]*(\S*)`)
)

// javaProxyOptions serve Gradle and Maven. From 3.9, Maven reads them only if it is told to.
func javaProxyOptions(port int) string {
	return fmt.Sprintf("-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%d -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%[1]d "+
		"-Daether.connector.http.useSystemProperties=true -Daether.transport.apache.useSystemProperties=true", port)
}

// takeJavaProxy returns the text without the proxy's properties, which pattern matches.
func (r *reader) takeJavaProxy(text string, pattern *regexp.Regexp) string {
	properties := map[string]string{}
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		properties[match[1]] = strings.Trim(match[2], `"'`)
	}
	for _, scheme := range []string{forHTTP, forHTTPS} {
		r.setJavaProxy(scheme, javaProxy{
			Host:          properties[scheme+".proxyHost"],
			Port:          properties[scheme+".proxyPort"],
			Username:      properties[scheme+".proxyUser"],
			Password:      properties[scheme+".proxyPassword"],
			NonProxyHosts: properties[scheme+".nonProxyHosts"],
		})
	}
	return pattern.ReplaceAllString(text, "")
}

// javaProxy has the names of Maven's settings.
type javaProxy struct {
	Active        string `xml:"active"`
	Host          string `xml:"host"`
	Port          string `xml:"port"`
	Username      string `xml:"username"`
	Password      string `xml:"password"`
	NonProxyHosts string `xml:"nonProxyHosts"`
}

func (r *reader) setJavaProxy(role string, proxy javaProxy) {
	r.setProxy(exceptions, strings.ReplaceAll(proxy.NonProxyHosts, "|", ","))
	address := url.URL{Scheme: "http", Host: net.JoinHostPort(proxy.Host, cmp.Or(proxy.Port, "80"))}
	// The toolchain repeats the user's variable in these options, but without its password.
	if proxy.Host == "" || strings.Contains(r.proxies[role], address.Host) && proxy.Username == "" {
		return
	}
	if proxy.Username != "" {
		address.User = url.UserPassword(proxy.Username, proxy.Password)
	}
	r.setProxy(role, address.String())
}
