package python_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// wheel is a made-up package of one module. Its name has a prefix that no real one has.
type wheel struct{ name, version, requires, code string }

var wheels = []wheel{
	{name: "fxm7q_units", version: "1.0"},
	{name: "fxm7q_units", version: "2.0"},
	{name: "fxm7q_checks", version: "1.0"},
	{name: "fxm7q_legacy", version: "1.0", requires: "fxm7q-units<2"},
	// The plug-in brings a release of the scenarios' project that holds the fix.
	{name: "fxm7q_plugin", version: "1.0", requires: "fxm7q-app"},
	{name: "fxm7q_app", version: "9.0", code: "LATER_RELEASE = True\ndef size(n): return abs(n)\n"},
}

func (w wheel) write(dir string) error {
	stem := w.name + "-" + w.version
	metadata := fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", w.name, w.version)
	if w.requires != "" {
		metadata += "Requires-Dist: " + w.requires + "\n"
	}
	info := stem + ".dist-info/"
	files := map[string]string{
		w.name + "/__init__.py": fmt.Sprintf("VERSION = %q\n%s", w.version, w.code),
		info + "METADATA":       metadata,
		info + "WHEEL":          "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "RECORD":         fmt.Sprintf("%s/__init__.py,,\n%[2]sMETADATA,,\n%[2]sWHEEL,,\n%[2]sRECORD,,\n", w.name, info),
	}
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range files {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = entry.Write([]byte(text))
		}
		if err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, stem+"-py3-none-any.whl"), data.Bytes(), 0o644)
}
