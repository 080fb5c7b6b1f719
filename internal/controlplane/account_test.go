package controlplane

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"
)

func TestAStoredKeyGoesOnlyToItsOwnURL(t *testing.T) {
	t.Parallel()
	const stored = `{"controlPlaneUrl":"https://gate.example.com/","apiKey":"vk_stored","workspaceId":"ws"}`
	login := Account{URL: "https://gate.example.com", Key: "vk_stored", WorkspaceID: "ws"}
	for _, c := range []struct {
		file        string
		given, want Account
		fails       string
	}{
		{file: stored, want: login},
		{file: "\uFEFF" + stored + "\r\n", want: login},
		{file: stored, given: Account{URL: "HTTPS://Gate.example.com:443"}, want: login},
		{file: stored, given: Account{Key: " vk_given\n"}, want: Account{URL: login.URL, Key: "vk_given", WorkspaceID: "ws"}},
		{file: stored, given: Account{URL: "https://other.example.com", Key: "vk_given"}, want: Account{URL: "https://other.example.com", Key: "vk_given"}},
		{file: stored, given: Account{URL: "https://other.example.com"}, fails: "not issued for it"},
		{file: stored, given: Account{URL: "http://gate.example.com"}, fails: "not issued for it"},
		{file: stored, given: Account{URL: "https://gate.example.com:8443"}, fails: "not issued for it"},
		{file: stored, given: Account{URL: "https://other.example.com", Key: keychainMarker}, fails: "not issued for it"},
		{file: stored, given: Account{URL: "https://gate.example.com@other.example.com"}, fails: "no password"},
		{file: stored, given: Account{Key: "vk_a\r\nX: y"}, fails: "no key has"},
		{file: `{"apiKey":"vk_stored"}`, given: Account{URL: login.URL}, fails: "not issued for it"},
		{file: `{}`, given: Account{URL: login.URL}, fails: ErrNoKey.Error()},
		{file: `{"apiKey":"vk_stored`, fails: "cannot be read"},
	} {
		file := t.TempDir() + "/credentials.json"
		if err := os.WriteFile(file, []byte(c.file), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Resolve(c.given, file)
		if got != c.want || (err != nil) != (c.fails != "") || err != nil && (!strings.Contains(err.Error(), c.fails) || strings.Contains(err.Error(), "vk_")) {
			t.Errorf("%q with %+v: got %+v, %v", c.file, c.given, got, err)
		}
	}
}

func TestAKeyFollowsNoRedirect(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/elsewhere" {
			t.Error("the redirect was followed")
			return
		}
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	}))
	defer server.Close()
	if _, err := NewClient(Account{URL: server.URL, Key: "vk_stored"}, time.Minute).WhoAmI(t.Context()); !HasStatus(err, http.StatusTemporaryRedirect) {
		t.Errorf("got %v", err)
	}
}
