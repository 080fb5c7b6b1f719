package cmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"intutic-gate/internal/place"
	"intutic-gate/internal/server/ledger"
	"intutic-gate/internal/store"
)

func addDatabaseFlag(flags *pflag.FlagSet, location *string) {
	flags.StringVar(location, "database", "", "an SQLite file or a postgres:// URL (or INTUTIC_DATABASE; default ~/.intutic/server/server.db)")
}

// openLedger opens the database that the flag names, else the variable's, else the default one.
func openLedger(ctx context.Context, location string, create bool) (_ *ledger.Ledger, err error) {
	if location = cmp.Or(location, os.Getenv("INTUTIC_DATABASE")); location == "" {
		if location, err = serverFile("server.db"); err != nil {
			return nil, err
		}
	}
	location = inHome(location)
	if _, err := os.Stat(location); !create && place.IsMissing(err) && store.IsFile(location) {
		return nil, fmt.Errorf("there is no database at %s; give the --database that `intutic-gate serve` uses", location)
	}
	return ledger.Open(ctx, location, time.Now)
}

// inHome expands the ~/ that a shell leaves in --flag=~/file, and a service manager everywhere.
func inHome(path string) string {
	if home, err := homeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return absolute(home, path)
	}
	return path
}

func newKeysCommand() *cobra.Command {
	var database string
	onLedger := func(ctx context.Context, create bool, work func(*ledger.Ledger) error) error {
		l, err := openLedger(ctx, database, create)
		if err != nil {
			return err
		}
		defer l.Close()
		return work(l)
	}
	group := newGroup("keys", "Create, list and revoke the API keys of your own control plane",
		newKeysCreateCommand(onLedger), newKeysListCommand(onLedger), newKeysRevokeCommand(onLedger))
	addDatabaseFlag(group.PersistentFlags(), &database)
	return group
}

// A ledgerUser runs work on the database, which it may be told to create.
type ledgerUser func(ctx context.Context, create bool, work func(*ledger.Ledger) error) error

func newKeysCreateCommand(onLedger ledgerUser) *cobra.Command {
	var member, role string
	var groups []string
	command := &cobra.Command{
		Use:   "create --member NAME --role ROLE",
		Short: "Print a new key, which is stored only as a hash",
		Long: "Print a new key, alone, on stdout. It cannot be shown again.\n\n" +
			"OWNER, ADMIN and EM review other members' holds. Give an agent a DEVELOPER key, even a reviewer's\n" +
			"agent, under the same member's name. A VIEWER only reads.",
		Example: "  intutic-gate keys create --member ann@example.com --role DEVELOPER --groups dba,oncall",
		Args:    cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.Flags().StringVar(&member, "member", "", "the `name` of the person whom the key is for")
	command.Flags().StringVar(&role, "role", "", "the key's `role`: OWNER, ADMIN, EM, DEVELOPER or VIEWER")
	command.Flags().StringSliceVar(&groups, "groups", nil, "the member's SSO `groups`, separated by commas")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if member == "" || role == "" {
			return usageError{fmt.Errorf("give --member and --role, as in `%s`", strings.TrimSpace(command.Example))}
		}
		key, err := ledger.NewKey(member, role, groups)
		if err != nil {
			return usageError{err}
		}
		return onLedger(command.Context(), true, func(l *ledger.Ledger) error {
			secret, err := l.AddKey(command.Context(), key)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(struct {
					Secret string `json:"key"`
					*ledger.Key
				}{secret, key})
			}
			_, err = fmt.Println(secret)
			return err
		})
	}
	return command
}

func newKeysListCommand(onLedger ledgerUser) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the keys, without their secrets", Args: cobra.NoArgs}
	asJSON := addJSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		return onLedger(command.Context(), false, func(l *ledger.Ledger) error {
			keys, err := l.Keys(command.Context())
			if err != nil {
				return err
			}
			return printKeys(keys, *asJSON)
		})
	}
	return command
}

func newKeysRevokeCommand(onLedger ledgerUser) *cobra.Command {
	command := &cobra.Command{
		Use:               "revoke ID|KEY|MEMBER",
		Short:             "End a key, or all of a member's, and the sign-ins made with it",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		return onLedger(command.Context(), false, func(l *ledger.Ledger) error {
			keys, err := l.Revoke(command.Context(), strings.TrimSpace(args[0]))
			if err != nil {
				return err
			}
			return printKeys(keys, *asJSON)
		})
	}
	return command
}

func printKeys(keys []*ledger.Key, asJSON bool) error {
	if asJSON {
		return printJSON(keys)
	}
	var rows [][]string
	for _, k := range keys {
		status := "active"
		if !k.RevokedAt.IsZero() {
			status = "revoked " + k.RevokedAt.Local().Format(time.DateOnly)
		}
		rows = append(rows, []string{k.ID, k.Member, string(k.Role), cmp.Or(strings.Join(k.Groups, ","), "-"), k.CreatedAt.Local().Format(time.DateOnly), status})
	}
	printTable([]string{"ID", "MEMBER", "ROLE", "GROUPS", "CREATED", "STATUS"}, rows)
	return nil
}
