package cmd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/spool"
	"intutic-gate/internal/team"
)

func newAccountCommands(a *app) []*cobra.Command {
	return []*cobra.Command{newLoginCommand(a), newLogoutCommand(a), newWhoAmICommand(a)}
}

func newLoginCommand(a *app) *cobra.Command {
	var email string
	command := &cobra.Command{
		Use:   "login [URL]",
		Short: "Join a control plane",
		Long: "Check an API key with a control plane, store both in ~/.intutic/credentials.json,\nand fetch the workspace's policy.\n\n" +
			"The key is the api-key setting, or else is asked for, or read from stdin.",
		Example:           "  intutic-gate login https://gate.example.com\n  intutic-gate login https://gate.example.com < key.txt",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	asJSON := addJSONFlag(command)
	command.Flags().StringVar(&email, "email", "", "log in with this `address` and a password, in place of a key")
	command.RunE = func(command *cobra.Command, args []string) error {
		s, err := a.setUpForAccount()
		if err != nil {
			return err
		}
		return s.login(command.Context(), strings.Join(args, ""), email, *asJSON)
	}
	return command
}

// setUpForAccount is setUp for the commands that mend a login, and so must work with a broken one.
func (a *app) setUpForAccount() (*setup, error) {
	s, err := a.setUp()
	if s.settings == nil {
		return nil, err
	}
	return s, nil
}

func (s *setup) login(ctx context.Context, address, email string, asJSON bool) (err error) {
	account := s.givenAccount()
	stored, _ := controlplane.ReadCredentials(s.credentialsFile()) // a broken file is about to be replaced
	if address = cmp.Or(address, account.URL, stored.URL); address == "" {
		return usageError{errors.New("name the control plane, as in `intutic-gate login https://gate.example.com`")}
	}
	if account.URL, err = controlplane.CleanURL(address); err != nil {
		return usageError{err}
	}
	if isExposed(account.URL) {
		fmt.Fprintf(os.Stderr, "Warning: %s is not encrypted, so the network can read the key and every call.\n", account.URL)
	}
	switch {
	case email != "":
		account.Key, err = tokenFor(ctx, account.URL, email)
	case account.Key == "" || s.checkKeyBinding(account.URL) != nil:
		account.Key, err = readSecret("API key")
	}
	account.Key = strings.TrimSpace(account.Key)
	if err = cmp.Or(err, account.Check()); err != nil {
		return err
	}
	member, err := controlplane.NewClient(account, patientTimeout).WhoAmI(ctx)
	if controlplane.HasStatus(err, http.StatusUnauthorized) {
		err = fmt.Errorf("%s does not accept this key; copy it again, or ask an admin for a new one", account.URL)
	}
	account.WorkspaceID = cmp.Or(member.WorkspaceID, account.WorkspaceID)
	if err = cmp.Or(err, account.Check()); err != nil {
		return fmt.Errorf("nothing was stored: %w", err)
	}
	credentials := controlplane.Credentials{Account: account, Email: member.Email, StoredAt: controlplane.Time(time.Now())}
	if err := errors.Join(credentials.Write(s.credentialsFile()), spool.Dismiss(s.config.StateDir)); err != nil {
		return err
	}
	s.join(account)
	synced, err := s.sync(ctx, team.Sync{})
	if err != nil {
		fmt.Fprintln(os.Stderr, "Warning: the workspace's policy was not fetched:", printableLines(err.Error()))
	}
	if asJSON {
		return printJSON(identity{account.URL, member})
	}
	fmt.Println(call.Printable(fmt.Sprintf("Logged in to %s as %s (%s) in workspace %s.", account.URL, cmp.Or(member.Email, member.MemberID), member.Role, account.WorkspaceID)))
	if member.Role == "VIEWER" {
		fmt.Println("A VIEWER may not use the hook gate, so calls will be refused. Ask an admin for another role.")
	}
	if err == nil {
		synced.print()
	}
	return nil
}

func tokenFor(ctx context.Context, address, email string) (string, error) {
	password, err := readSecret("Password")
	if err != nil {
		return "", err
	}
	token, err := controlplane.NewClient(controlplane.Account{URL: address}, patientTimeout).LogIn(ctx, controlplane.PasswordLogin{Email: email, Password: password})
	if controlplane.HasStatus(err, http.StatusUnauthorized) {
		return "", fmt.Errorf("%s does not accept this address and password; try again, or log in with an API key", address)
	}
	if err == nil && token.ExpiresIn > 0 {
		fmt.Fprintf(os.Stderr, "This login expires in %s. An API key lasts until it is revoked.\n", time.Duration(token.ExpiresIn)*time.Second)
	}
	return token.AccessToken, err
}

// readSecret asks a person without echo, or takes the first line of a pipe or a file.
func readSecret(name string) (secret string, err error) {
	const longestSecret = 16 << 10
	if terminal := int(os.Stdin.Fd()); term.IsTerminal(terminal) {
		fmt.Fprint(os.Stderr, name, ": ")
		typed, readErr := term.ReadPassword(terminal)
		fmt.Fprintln(os.Stderr)
		secret, err = string(typed), readErr
	} else {
		lines := bufio.NewScanner(os.Stdin)
		lines.Buffer(nil, longestSecret)
		for strings.TrimSpace(secret) == "" && lines.Scan() {
			secret = strings.TrimPrefix(lines.Text(), "\uFEFF")
		}
		err = lines.Err()
	}
	if strings.TrimSpace(secret) == "" {
		return "", errors.Join(fmt.Errorf("%s: none was given; type it, or pipe it to stdin", name), err)
	}
	return secret, err
}

// isExposed reports whether requests to a clean URL cross a network in plain text.
func isExposed(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback()
}
