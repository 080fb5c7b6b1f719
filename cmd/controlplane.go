package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/viper"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/eval"
)

// patientTimeout is for a request that no tool call waits for.
const patientTimeout = 10 * time.Second

func credentialsIn(home string) string { return home + "/.intutic/credentials.json" }

func (s *setup) credentialsFile() string { return credentialsIn(s.config.Home) }

// givenAccount is as much of an account as the settings hold.
func (s *setup) givenAccount() controlplane.Account {
	return controlplane.Account{URL: s.settings.GetString("control-plane-url"), Key: s.settings.GetString("api-key"), WorkspaceID: s.settings.GetString("workspace-id")}
}

// addControlPlane fills in the control plane from the settings and the stored login.
func (s *setup) addControlPlane() error {
	account, err := controlplane.Resolve(s.givenAccount(), s.credentialsFile())
	if errors.Is(err, controlplane.ErrNoKey) {
		if !s.settings.GetBool("require-control-plane") {
			return nil
		}
		err = fmt.Errorf("%w, and one is required here; the user must run `intutic-gate login`, or set INTUTIC_API_KEY", err)
	}
	if err == nil {
		err = s.checkKeyBinding(account.URL)
	}
	if err != nil {
		return call.Fail(call.CodeMisconfigured, "%v", err)
	}
	s.join(account)
	return nil
}

// join makes the account the setup's control plane.
func (s *setup) join(account controlplane.Account) {
	s.config.WorkspaceID = account.WorkspaceID
	s.config.Remote = eval.Remote{
		Client:      controlplane.NewClient(account, time.Duration(s.settings.GetInt("timeout-ms"))*time.Millisecond),
		UseSOPRules: s.settings.GetBool("use-sop-rules"), UseHookGate: s.settings.GetBool("use-hook-gate"), FailClosed: s.settings.GetBool("fail-closed"),
		ReadOnlyTools: strings.Fields(strings.ReplaceAll(s.settings.GetString("read-only-tools"), ",", " ")),
		StartCourier:  func() error { return errand{Account: account, StateDir: s.config.StateDir}.start(stageDetach) },
		StartRefresh: func() error {
			return errand{Account: account, StateDir: s.config.StateDir, SnapshotPath: s.config.SnapshotPath}.start(stageDetach)
		},
	}
}

// checkKeyBinding keeps a key that is stored in config.yaml to the URL stored
// beside it, since a project's harness settings can set variables.
func (s *setup) checkKeyBinding(address string) error {
	if !s.settings.InConfig("api-key") || !s.settings.InConfig("control-plane-url") {
		return nil
	}
	stored := viper.New()
	if err := readConfigFile(stored, s.config.Home+"/.intutic/config.yaml"); err != nil {
		return err
	}
	storedURL, _ := controlplane.CleanURL(stored.GetString("control-plane-url")) // a bad one equals no good one
	if key := stored.GetString("api-key"); key != "" && key == s.settings.GetString("api-key") && storedURL != address {
		return fmt.Errorf("control-plane-url is %s, but the key in config.yaml was not issued for it and is not sent there; the user must unset it, or set api-key too", address)
	}
	return nil
}

// controlPlane returns the client for a command that a person waits for, or an
// error that is [controlplane.ErrNoKey].
func (s *setup) controlPlane() (*controlplane.Client, error) {
	if client := s.config.Remote.Client; client != nil {
		return client.WithTimeout(max(patientTimeout, time.Duration(s.settings.GetInt("timeout-ms"))*time.Millisecond)), nil
	}
	_, cause := controlplane.Resolve(s.givenAccount(), s.credentialsFile())
	return nil, fmt.Errorf("%w; run `intutic-gate login URL`, or set INTUTIC_CONTROL_PLANE_URL and INTUTIC_API_KEY", cmp.Or(cause, controlplane.ErrNoKey))
}
