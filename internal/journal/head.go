package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
)

// A head says where the chain starts and ends. Without it, lines taken from
// either end would leave a chain that verifies.
type head struct {
	// first is the number of the oldest line kept.
	first int64
	// segment is the one being written, and size its length.
	segment, size int64
	// seq and hash are those of the last line.
	seq  int64
	hash string
}

const (
	headName  = "head"
	headTitle = "intutic-gate journal "
	// headSize is fixed, so that one write replaces the head. The byte after it
	// is waitingMark while entries wait, and is set without the lock.
	headSize    = 192
	waitingMark = 'w'
)

var errNoHead = errors.New("the head file is missing or damaged")

func readHead(file *os.File) (h head, waiting bool, err error) {
	var text [headSize + 1]byte
	if _, err := file.ReadAt(text[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return h, false, err
	}
	waiting = text[headSize] == waitingMark
	rest, titled := bytes.CutPrefix(text[:headSize], []byte(headTitle))
	words := strings.Fields(string(rest))
	var numbers [5]int64
	sound := titled && len(words) == len(numbers)+1 && len(words[len(numbers)]) == hashLength
	for i := range min(len(words), len(numbers)) {
		numbers[i], err = strconv.ParseInt(words[i], 10, 64)
		sound = sound && err == nil && numbers[i] >= 0
	}
	switch {
	case titled && numbers[0] > version:
		return h, false, fmt.Errorf("%s has format %d: %w", file.Name(), numbers[0], ErrNewer)
	case !sound:
		return h, waiting, errNoHead
	}
	return head{first: numbers[1], segment: numbers[2], size: numbers[3], seq: numbers[4], hash: words[5]}, waiting, nil
}

func writeHead(file *os.File, h head) error {
	text := append(make([]byte, 0, headSize+1), headTitle...)
	for _, number := range [...]int64{version, h.first, h.segment, h.size, h.seq} {
		text = append(strconv.AppendInt(text, number, 10), ' ')
	}
	text = append(text, h.hash...)
	for len(text) < headSize-1 {
		text = append(text, ' ')
	}
	_, err := file.WriteAt(append(text, '\n'), 0)
	return err
}

// markWaiting says whether entries wait.
func markWaiting(file *os.File, waiting bool) error {
	mark := []byte{'\n'}
	if waiting {
		mark[0] = waitingMark
	}
	_, err := file.WriteAt(mark, headSize)
	return err
}

// lockWithin takes the head's lock, unless another holds it for longer than patience.
func lockWithin(file *os.File, patience time.Duration) bool {
	var start time.Time
	for pause := 50 * time.Microsecond; !tryLock(file); pause *= 2 {
		if start.IsZero() {
			start = time.Now()
		}
		left := patience - time.Since(start)
		if left <= 0 {
			return false
		}
		time.Sleep(min(pause, left, 4*time.Millisecond))
	}
	return true
}
