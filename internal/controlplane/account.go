package controlplane

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/place"
)

// ErrNoKey means that there is no control plane to speak to, and the gate works alone.
var ErrNoKey = errors.New("not logged in to a control plane")

// An Account is a control plane and the key to it. The zero Account is none.
type Account struct {
	URL         string `json:"controlPlaneUrl"`
	Key         string `json:"apiKey"`
	WorkspaceID string `json:"workspaceId"`
}

// Label names the control plane and the workspace, whatever the key, in a form fit for a file name.
func (a Account) Label() string { return fingerprint(a.URL + "\x00" + a.WorkspaceID) }

// KeyFingerprint tells keys apart, and gives none away.
func (a Account) KeyFingerprint() string { return fingerprint(a.Key) }

func fingerprint(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// WithoutKey redacts the account's own key, which need not have a shape that is known.
func (a Account) WithoutKey(text string) string {
	const shortestSecret = 8 // anything shorter is part of ordinary words
	if len(a.Key) < shortestSecret {
		return text
	}
	return strings.ReplaceAll(text, a.Key, "[redacted]")
}

// Credentials is the stored login, in the form that the Intutic SDK shares.
type Credentials struct {
	Account
	Email    string `json:"email"`
	StoredAt Time   `json:"storedAt"`
}

// ReadCredentials returns the zero Credentials if there is no file.
func ReadCredentials(file string) (Credentials, error) {
	const maxCredentials = 64 << 10
	var stored Credentials
	text, err := place.LocalDisk().ReadFile(file, maxCredentials)
	if place.IsMissing(err) {
		return stored, nil
	}
	// The decoder's own message could quote the key.
	if err == nil && json.Unmarshal([]byte(text), &stored, jsontext.AllowDuplicateNames(true)) != nil {
		err = errors.New("it is not a JSON object of strings")
	}
	if err != nil {
		return Credentials{}, fmt.Errorf("%s cannot be read: %w; the user must run `intutic-gate login` again", file, err)
	}
	return stored, nil
}

// Write stores the login, for its owner only.
func (c Credentials) Write(file string) error {
	text, err := json.Marshal(c, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return atomicfile.Write(file, append(text, '\n'), 0o600)
}

// InKeychain reports whether the key itself is in the system's store.
func (c Credentials) InKeychain() bool { return c.Key == keychainMarker }

// Resolve completes the account that the settings give from the stored login.
// A stored key goes only to the URL that it was stored with. Without any key the
// error is [ErrNoKey].
func Resolve(given Account, credentialsFile string) (Account, error) {
	var stored Credentials
	var err error
	if given.URL == "" || given.Key == "" || given.WorkspaceID == "" {
		if stored, err = ReadCredentials(credentialsFile); err != nil {
			return Account{}, err
		}
	}
	account := Account{Key: strings.TrimSpace(given.Key), WorkspaceID: given.WorkspaceID}
	if account.Key == keychainMarker {
		account.Key = ""
	}
	if account.Key == "" && stored.Key == "" {
		return Account{}, ErrNoKey
	}
	address := cmp.Or(given.URL, stored.URL)
	if address == "" {
		return Account{}, errors.New("there is an API key but no control plane to send it to; the user must set control-plane-url, or run `intutic-gate login`")
	}
	if account.URL, err = CleanURL(address); err != nil {
		return Account{}, err
	}
	storedURL, _ := CleanURL(stored.URL) // a bad one equals no good one
	if account.URL == storedURL {
		account.WorkspaceID = cmp.Or(account.WorkspaceID, stored.WorkspaceID)
	} else if account.Key == "" {
		return Account{}, fmt.Errorf("control-plane-url is %s, but the stored key was not issued for it and is not sent there; the user must unset it, set api-key too, or run `intutic-gate login`", account.URL)
	}
	if account.Key == "" {
		if account.Key = stored.Key; account.Key == keychainMarker {
			if account.Key, err = readKeychain(stored.WorkspaceID); err != nil {
				return Account{}, err
			}
		}
	}
	if err := account.Check(); err != nil {
		return Account{}, err
	}
	return account, nil
}

// Check reports a key or a workspace id that cannot go into a header.
func (a Account) Check() error {
	unfit := func(r rune) bool { return r <= ' ' || r > '~' }
	switch {
	case strings.ContainsFunc(a.Key, unfit):
		return errors.New("the API key holds a space or a character that no key has; copy it again")
	case strings.ContainsFunc(a.WorkspaceID, unfit):
		return fmt.Errorf("the workspace id %.80q holds a space or a character that no id has; copy it again", a.WorkspaceID)
	}
	return nil
}

// CleanURL checks a control plane's address, and returns the one spelling of it.
func CleanURL(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		// The address is not repeated, as it may hold a password.
		return "", errors.New("the control plane's URL must look like https://gate.example.com, with no password or query; correct control-plane-url")
	}
	usualPort := ":443"
	if u.Scheme == "http" {
		usualPort = ":80"
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort) + strings.TrimRight(u.EscapedPath(), "/"), nil
}
