package call

import (
	"crypto/rand"
	"encoding/hex"
)

// RandomHex returns so many random bytes in hexadecimal, fit for an id or a secret.
func RandomHex(bytes int) string {
	random := make([]byte, bytes)
	rand.Read(random)
	return hex.EncodeToString(random)
}
