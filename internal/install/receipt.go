package install

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/place"
)

const receiptVersion = 1

// A receipt holds what a file with the entry in it no longer shows: whether the
// file, its folders or an empty "hooks" were there before. It is no copy of the
// file, which may hold keys.
type receipt struct {
	Version int  `json:"version"`
	Existed bool `json:"existed"`
	// Folders were made for the file, the innermost first.
	Folders []string `json:"folders"`
	// Digest is of the text that removing the entry gives. Putting Middle between
	// its first Head and its last Tail bytes gives the text from before.
	Digest string `json:"digest"`
	Head   int    `json:"head"`
	Tail   int    `json:"tail"`
	Middle []byte `json:"middle"`
}

func newReceipt(file string, existed bool, before, undone string) receipt {
	r := receipt{Version: receiptVersion, Existed: existed, Digest: digest(undone)}
	for dir := range place.Upward(path.Dir(file)) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		r.Folders = append(r.Folders, dir)
	}
	shorter := min(len(before), len(undone))
	for r.Head < shorter && before[r.Head] == undone[r.Head] {
		r.Head++
	}
	for r.Head+r.Tail < shorter && before[len(before)-1-r.Tail] == undone[len(undone)-1-r.Tail] {
		r.Tail++
	}
	r.Middle = []byte(before[r.Head : len(before)-r.Tail])
	return r
}

// restore returns the file's text from before, unless it has been edited since,
// and whether there is to be a file at all.
func (r receipt) restore(undone string) (text string, exists bool) {
	if r.Version != receiptVersion || r.Digest != digest(undone) || min(r.Head, r.Tail) < 0 || r.Head > len(undone)-r.Tail {
		return undone, undone != ""
	}
	return undone[:r.Head] + string(r.Middle) + undone[len(undone)-r.Tail:], r.Existed
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

func receiptFile(stateDir, file string) string {
	return stateDir + "/installs/" + digest(file) + ".json"
}

// loadReceipt returns the zero receipt if there is none that can be read.
func loadReceipt(stateDir, file string) receipt {
	var r receipt
	if text, _, err := readFile(receiptFile(stateDir, file)); err != nil || json.Unmarshal([]byte(text), &r) != nil {
		return receipt{}
	}
	return r
}

func (r receipt) save(stateDir, file string) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return writeFile(receiptFile(stateDir, file), string(text), 0o600)
}

// close removes the receipt, and those of its folders that are empty again.
func (r receipt) close(stateDir, file string) {
	for _, dir := range r.Folders {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			os.Remove(dir)
		}
	}
	os.Remove(receiptFile(stateDir, file))
}
