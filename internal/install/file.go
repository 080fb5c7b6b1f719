package install

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"intutic-gate/internal/atomicfile"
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

// writeFile keeps the mode of a file that exists, but for making a script executable.
func writeFile(file, text string, mode fs.FileMode) error {
	if old, err := os.Stat(file); err == nil {
		mode = old.Mode().Perm()
	}
	if err := atomicfile.Write(file, []byte(text), mode); err != nil || !isScript(text) {
		return err
	}
	return os.Chmod(file, atomicfile.Searchable(mode))
}
