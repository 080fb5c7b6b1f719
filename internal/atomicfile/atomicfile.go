// Package atomicfile replaces a file in one step, so that a reader sees either
// all of the old content or all of the new, and makes the locks that keep writers apart.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Private is the mode of the gate's own state.
const Private fs.FileMode = 0o600

// Write replaces file with data, and makes the folders on the way to it. A file
// that exists keeps its mode and owner, unless mode is [Private]; a link to it stays a link.
func Write(file string, data []byte, mode fs.FileMode) error { return write(file, data, mode, true) }

// WriteCache is [Write] for private data that can be made again, so it does not wait for the disk.
func WriteCache(file string, data []byte) error { return write(file, data, Private, false) }

func write(file string, data []byte, mode fs.FileMode, lasting bool) error {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	if err := os.MkdirAll(filepath.Dir(file), Searchable(mode)); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(file), "."+filepath.Base(file)+"-*.tmp")
	if err != nil {
		return err
	}
	if old, err := os.Stat(file); err == nil {
		keepOwner(temp, old)
		if mode != Private {
			mode = old.Mode().Perm()
		}
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Chmod(mode)); lasting {
		err = errors.Join(err, temp.Sync())
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		if runtime.GOOS == "windows" {
			_ = os.Chmod(file, Private) // it does not replace a read-only file
		}
		err = os.Rename(temp.Name(), file)
	}
	if err != nil {
		os.Remove(temp.Name())
	}
	return err
}

// Searchable adds leave to execute wherever there is leave to read.
func Searchable(mode fs.FileMode) fs.FileMode { return mode | mode&0o444>>2 }
