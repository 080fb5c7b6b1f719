package sessiontest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const signingSecret = "intutic-gate-example"

// SigningKey returns the key that deliveries are signed with, as the Console shows one.
func SigningKey() string { return "whsec_" + base64.StdEncoding.EncodeToString([]byte(signingSecret)) }

// Sign returns the headers of a delivery.
func Sign(body string, at time.Time) http.Header {
	const id = "whe_1"
	stamp, mac := strconv.FormatInt(at.Unix(), 10), hmac.New(sha256.New, []byte(signingSecret))
	mac.Write([]byte(id + "." + stamp + "." + body))
	return http.Header{"Webhook-Id": {id}, "Webhook-Timestamp": {stamp}, "Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))}}
}

// Delivery returns the body of a webhook about a session.
func Delivery(kind, sessionID string) string {
	return fmt.Sprintf(`{"type":"event","id":"whe_1","data":{"type":%q,"id":%q}}`, kind, sessionID)
}

// Deliver posts a webhook, and returns the reply's status.
func Deliver(url, body string, header http.Header) (int, error) {
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}
