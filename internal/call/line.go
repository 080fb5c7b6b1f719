package call

import (
	"bufio"
	"errors"
)

// ReadLine returns the next line, which is good until the next read. Of a line
// past [MaxPayload] it keeps just enough to show that.
func ReadLine(from *bufio.Reader) ([]byte, error) {
	var long []byte
	for {
		piece, err := from.ReadSlice('\n')
		partial := errors.Is(err, bufio.ErrBufferFull)
		if long == nil && !partial {
			return piece, err
		}
		if len(long) <= MaxPayload {
			long = append(long, piece...)
		}
		if !partial {
			return long, err
		}
	}
}
