// Package atomicfile replaces a file in one step, so that a reader finds the
// old content or the new, whenever the writer dies.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Write gives the file this content and mode. The folders that it makes are owner-only.
func Write(file string, content []byte, mode fs.FileMode) error {
	dir := filepath.Dir(file)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, filepath.Base(file)+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if err := errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		_ = os.Chmod(file, 0o600) // it does not replace a read-only file
	}
	return os.Rename(temp.Name(), file)
}
