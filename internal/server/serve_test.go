package server

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

func TestANoticeIsTextOnlyAndOutlastsAFailure(t *testing.T) {
	posts, statuses := make(chan string, 10), make(chan int, 10)
	webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct {
			Text string `json:"text"`
		}
		must(0, json.UnmarshalRead(r.Body, &message))
		posts <- message.Text
		w.WriteHeader(<-statuses)
	}))
	t.Cleanup(webhook.Close)
	p := onSQLite(t, func(c *Config) { c.NotifyURL = webhook.URL })
	hold := strings.Replace(sdkHold("h"), `"Publish"`, `"<!channel> `+"`"+`&","context":{"toolInput":{"private":"words"}}`, 1)
	p.ask("ann", "POST /decisions", `{"holds":[`+hold+`,`+strings.Replace(hold, `"h"`, `"again"`, 1)+`]}`).is(200, `"accepted":2`)
	for _, status := range []int{500, 200, 200} {
		statuses <- status
		must(0, p.deliverNotices(t.Context()))
		p.pass(time.Minute)
	}
	want := "A `&lt;!channel&gt; '&amp;` call by `ann` is held by the rule `sop.releases`\n" +
		"Review `h` at https://gate.example.com/holds/" + must(p.Ledger.Hold(t.Context(), "h")).EntryID
	if len(posts) != 2 {
		t.Fatalf("got %d posts, want one that failed and one that did not", len(posts))
	}
	if got := <-posts; got != want || <-posts != want {
		t.Errorf("got %q, want %q twice", got, want)
	}

	for range 3 {
		p.pass(24 * time.Hour)
		p.ask("ann", "POST /hook-events", `{"events":[{"event":"tool_allowed","harnessType":"claude"}]}`).is(200)
	}
	p.pass(48 * time.Hour)
	must(0, p.sweepGates(t.Context()))
	must(0, p.deliverNotices(t.Context()))
	if len(posts) != 1 || !strings.HasPrefix(<-posts, "The `claude` gate of `ann` has been silent since") {
		t.Error("the silent gate was not announced once")
	}
}

func TestARenewedCertificateIsServedOnceItIsWhole(t *testing.T) {
	t.Parallel()
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	issue := func(serial int64) (saveKey func()) {
		key, template := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), &x509.Certificate{SerialNumber: big.NewInt(serial)}
		save := func(file, kind string, der []byte) {
			must(0, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		}
		save(certFile, "CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)))
		return func() { save(keyFile, "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))) }
	}
	issue(1)()
	certificate := must(LoadCertificate(certFile, keyFile))
	served := func() int64 { return must(certificate.get(nil)).Leaf.SerialNumber.Int64() }
	saveKey := issue(2)
	if err := certificate.reload(); err == nil || served() != 1 {
		t.Errorf("before its key is saved: %v, and certificate %d is served", err, served())
	}
	saveKey()
	if err := certificate.reload(); err != nil || served() != 2 {
		t.Errorf("after its key is saved: %v, and certificate %d is served", err, served())
	}
}

func TestAStopFinishesTheRequestUnderWayOverTLS(t *testing.T) {
	p := onSQLite(t)
	// This server only lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	pair, file := lender.TLS.Certificates[0], filepath.Join(t.TempDir(), "both.pem")
	must(0, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})...), 0o600))
	if _, err := LoadCertificate(p.PolicyFile, file); err == nil || !strings.Contains(err.Error(), p.PolicyFile) {
		t.Errorf("a file that is no certificate gives %v", err)
	}
	listener, stopped := must(net.Listen("tcp", "127.0.0.1:0")), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() { stopped <- p.Serve(ctx, listener, must(LoadCertificate(file, file))) }()

	body, writer := io.Pipe()
	trace := &httptrace.ClientTrace{Got100Continue: func() {
		go func() {
			stop()
			for conn, err := net.Dial("tcp", listener.Addr().String()); err == nil; conn, err = net.Dial("tcp", listener.Addr().String()) {
				conn.Close()
				time.Sleep(10 * time.Millisecond)
			}
			must(io.WriteString(writer, `{"holds":[`+sdkHold("h")+`]}`))
			writer.Close()
		}()
	}}
	request := must(http.NewRequestWithContext(httptrace.WithClientTrace(t.Context(), trace), http.MethodPost, "https://"+listener.Addr().String()+"/api/v1/decisions", body))
	request.Header = http.Header{"Authorization": {"Bearer " + p.secrets["ann"]}, "Content-Type": {"application/json"}, "Expect": {"100-continue"}}
	send(t, lender.Client(), request).is(200, `"accepted":1`)
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}
