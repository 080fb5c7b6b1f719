package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"intutic-gate/internal/place"
)

const maxFile = 1 << 20

// readFile returns a file as it is saved, with its byte order mark.
func readFile(file string) (text string, exists bool, err error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist) && place.LocalDisk().IsLink(file):
		return "", false, errors.New("it is a link to a file that does not exist")
	case place.IsMissing(err):
		return "", false, nil
	case err != nil:
		return "", false, err
	case !info.Mode().IsRegular():
		return "", true, errors.New("it is not a regular file")
	case info.Size() > maxFile:
		return "", true, errors.New("it is larger than 1 MiB")
	}
	data, err := os.ReadFile(file)
	return string(data), true, err
}

func isScript(text string) bool { return strings.HasPrefix(text, "#!") }

func isExecutable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode()&0o100 != 0
}

// searchable adds leave to execute wherever there is leave to read.
func searchable(mode fs.FileMode) fs.FileMode { return mode | mode&0o444>>2 }

// writeFile replaces the file that a path leads to in one step, keeping its
// mode and owner. A new file gets the given mode.
func writeFile(file, text string, mode fs.FileMode) error {
	file = place.LocalDisk().Real(file)
	if err := os.MkdirAll(filepath.Dir(file), searchable(mode)); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(file), "."+gateName+"-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if old, err := os.Stat(file); err == nil {
		mode = old.Mode().Perm()
		keepOwner(temp, old)
	}
	if isScript(text) {
		mode = searchable(mode)
	}
	_, err = temp.WriteString(text)
	if err := errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), file)
}
