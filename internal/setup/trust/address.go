package trust

import (
	"strings"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
)

// RememberAddress records the address of a repository or a tracker as one that may be asked with the
// user's credentials. It must never be given one from a dataset, unless the user has asked for just that.
func RememberAddress(address string) error {
	if Address(address) {
		return nil
	}
	path, err := recordOf(addressKey(address))
	if err != nil {
		return err
	}
	if err := disk.WriteBytes(path, nil); err != nil {
		return unwritable(err)
	}
	return nil
}

// Address reports whether the user has supplied an address. One that names no server always counts.
func Address(address string) bool { return known(addressKey(address)) }

func addressKey(address string) string {
	if address == "" || strings.HasPrefix(address, "file://") {
		return ""
	}
	return cache.Key("address", address)
}
