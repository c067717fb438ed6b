package cache

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"syscall"
)

// A disk with less than reserve is full. One with less than plenty may have been
// full a moment ago, before a program that failed removed its files.
const (
	reserve = 1 << 20
	plenty  = 1 << 30
)

var noSpace = regexp.MustCompile(`(?i)no space left|ENOSPC|quota exceeded|out of disk ?space`)

// IsFull reports whether err was caused by a full disk or an exceeded quota.
func IsFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// CheckRoom returns an error that satisfies [IsFull] if the disk of dir is full, or if a command's
// output says so and the disk is nearly full. The output alone is no proof: a test can print anything.
func CheckRoom(dir, output string) error {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) != nil || stat.Blocks == 0 {
		return nil //nolint:nilerr // Some file systems do not report their size.
	}
	blocks := stat.Bavail
	if os.Geteuid() == 0 {
		blocks = stat.Bfree
	}
	free := blocks * uint64(stat.Bsize)
	if stat.Files > 0 {
		free = min(free, min(stat.Ffree, plenty)<<14) // Inodes can run out before bytes do.
	}
	if free < reserve || (noSpace.MatchString(output) && (free < plenty || overQuota(dir))) {
		return fmt.Errorf("the disk of %s: %w", dir, syscall.ENOSPC)
	}
	return nil
}

func overQuota(dir string) bool {
	file, err := os.CreateTemp(dir, "fixmine-room-")
	if err != nil {
		return IsFull(err)
	}
	defer os.Remove(file.Name())
	_, err = file.Write(make([]byte, 16*reserve))
	return IsFull(errors.Join(err, file.Sync(), file.Close()))
}
