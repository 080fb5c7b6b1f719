package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/place"
	"intutic-gate/internal/server"
)

type serveOptions struct {
	server.Config
	listen, database, certFile, keyFile string
	keepDays                            int
}

func newServeCommand(a *app) *cobra.Command {
	var o serveOptions
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run a team's control plane, with a review queue in the browser",
		Long: "Serve the team's policy to its gates, take their holds and events, and let a second\n" +
			"person review on a web page. The first start prints an owner's key.\n\n" +
			"Without flags it listens on loopback, and keeps its files in ~/.intutic/server.",
		Example: "  intutic-gate serve\n" +
			"  intutic-gate serve --listen :8443 --policy team.yaml --database postgres://gate@db/gate \\\n" +
			"    --tls-cert cert.pem --tls-key key.pem --public-url https://gate.example.com:8443",
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&o.listen, "listen", "127.0.0.1:3001", "the `address` to listen on, as HOST:PORT")
	flags.StringVar(&o.PolicyFile, "policy", "", "the team's policy `file` (default ~/.intutic/server/policy.yaml)")
	addDatabaseFlag(flags, &o.database)
	flags.StringVar(&o.certFile, "tls-cert", "", "serve HTTPS with this PEM certificate `file`")
	flags.StringVar(&o.keyFile, "tls-key", "", "the certificate's private key `file`")
	flags.StringVar(&o.PublicURL, "public-url", "", "the `URL` at which people reach the server, for the links in notifications")
	flags.StringVar(&o.NotifyURL, "notify-url", "", "post new holds and silent gates to this Slack-compatible `URL` (or INTUTIC_NOTIFY_URL)")
	flags.IntVar(&o.RateLimit, "rate-limit", 60_000, "how many `requests` a minute one key may make; 0 is no limit")
	flags.IntVar(&o.keepDays, "keep-days", 0, "delete events after this many `days` (default: keep them)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		// The setting's variable and file are about the control plane that this machine has joined.
		o.Workspace, _ = command.Flags().GetString("workspace-id")
		o.NotifyURL = cmp.Or(o.NotifyURL, os.Getenv("INTUTIC_NOTIFY_URL"))
		o.PolicyFile, o.certFile, o.keyFile = inHome(o.PolicyFile), inHome(o.certFile), inHome(o.keyFile)
		if err := o.check(); err != nil {
			return usageError{err}
		}
		o.Version, o.Now, o.Log = a.version, time.Now, slog.New(slog.NewTextHandler(os.Stderr, nil))
		o.KeepEvents = time.Duration(o.keepDays) * 24 * time.Hour
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the process at once
		return o.serve(ctx)
	}
	return command
}

func (o *serveOptions) check() error {
	const mostDays, mostRequests = 36_500, 1_000_000_000
	_, _, listenErr := net.SplitHostPort(o.listen)
	notify, notifyErr := url.Parse(o.NotifyURL)
	switch {
	case listenErr != nil:
		return fmt.Errorf("--listen is %.80q; write it as HOST:PORT, or as :PORT for every address of this machine", o.listen)
	case (o.certFile == "") != (o.keyFile == ""):
		return errors.New("--tls-cert and --tls-key go together; give both")
	case o.RateLimit < 0 || o.RateLimit > mostRequests:
		return fmt.Errorf("--rate-limit must be from 0 to %d", mostRequests)
	case o.keepDays < 0 || o.keepDays > mostDays:
		return fmt.Errorf("--keep-days must be from 0 to %d", mostDays)
	case o.NotifyURL != "" && (notifyErr != nil || notify.Scheme != "http" && notify.Scheme != "https" || notify.Host == ""):
		return errors.New("--notify-url must be a webhook's whole http:// or https:// address")
	case o.PublicURL != "":
		origin, err := controlplane.CleanURL(o.PublicURL)
		if o.PublicURL = origin; err != nil || strings.Count(origin, "/") > len("//") {
			return errors.New("--public-url must look like https://gate.example.com, with no path")
		}
	}
	return controlplane.Account{WorkspaceID: o.Workspace}.Check()
}

func (o *serveOptions) serve(ctx context.Context) (err error) {
	var certificate *server.Certificate
	if o.certFile != "" {
		if certificate, err = server.LoadCertificate(o.certFile, o.keyFile); err != nil {
			return err
		}
	}
	listener, err := net.Listen("tcp", o.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	o.PublicURL = cmp.Or(o.PublicURL, o.ownURL(listener))
	if o.PolicyFile == "" {
		if o.PolicyFile, err = starterPolicy(); err != nil {
			return err
		}
	}
	if o.Ledger, err = openLedger(ctx, o.database, true); err != nil {
		return err
	}
	defer o.Ledger.Close()
	s, err := server.New(ctx, o.Config)
	if err != nil {
		return err
	}
	// Nothing that can fail comes between making this key and showing it.
	ownersKey, err := o.Ledger.AddFirstKey(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("Workspace    %s\nPolicy       %s\nListening    %s\n", s.Workspace, o.PolicyFile, listener.Addr())
	if ownersKey != "" {
		fmt.Printf("Owner's key  %s\n", ownersKey)
	}
	fmt.Printf("Review page  %s\n", o.PublicURL)
	if ownersKey != "" {
		fmt.Printf("\nThe key is shown only this once. Sign in with it, and give each member their own:\n"+
			"  intutic-gate keys create --member NAME --role DEVELOPER%s\nEach then runs:\n  intutic-gate login %s\n", sameDatabase(o.database), o.PublicURL)
	}
	if isExposed(o.PublicURL) {
		fmt.Fprintln(os.Stderr, "Warning: the network can read keys and calls; give --tls-cert and --tls-key, or the https --public-url of a proxy in front.")
	}
	// The live heap is so small that the collector would run every few hundred requests. These
	// pages are never touched, and unlike a higher GOGC they do not multiply a large heap.
	defer runtime.KeepAlive(make([]byte, 32<<20))
	return s.Serve(ctx, listener, certificate)
}

// ownURL keeps the host as it was given, since a certificate is for a name.
func (o *serveOptions) ownURL(listener net.Listener) string {
	host, _, _ := net.SplitHostPort(o.listen)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	if host == "" || net.ParseIP(host).IsUnspecified() {
		name, _ := os.Hostname()
		host = cmp.Or(name, "localhost")
	}
	own := url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}
	if o.certFile != "" {
		own.Scheme = "https"
	}
	return own.String()
}

func sameDatabase(given string) string {
	if given == "" {
		return ""
	}
	return " --database DATABASE"
}

// serverFile returns the path of one of the files of a server that was given none.
func serverFile(name string) (string, error) {
	home, err := homeDir()
	if err != nil {
		return "", fmt.Errorf("the home folder is unknown (%w); set HOME, or give --policy and --database", err)
	}
	return home + "/.intutic/server/" + name, nil
}

// starterPolicy returns the default policy file, which it writes if there is none.
func starterPolicy() (string, error) {
	file, err := serverFile("policy.yaml")
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(file); !place.IsMissing(err) {
		return file, nil
	}
	return file, atomicfile.Write(file, []byte(server.StarterPolicy), atomicfile.Private)
}
