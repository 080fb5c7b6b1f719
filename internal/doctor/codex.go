package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/install"
)

// A CodexHook is a hook entry as Codex itself sees it.
type CodexHook struct {
	Key         string `json:"key"`
	CurrentHash string `json:"currentHash"`
	TrustStatus string `json:"trustStatus"`
	Enabled     *bool  `json:"enabled"`
}

func (h CodexHook) runs() bool {
	return (h.TrustStatus == "trusted" || h.TrustStatus == "managed") && (h.Enabled == nil || *h.Enabled)
}

// codexDistrust asks Codex whether it runs the entry: only it knows how it hashes one.
func (s Setup) codexDistrust(ctx context.Context, e install.Entry) *Check {
	const fix = "start codex, type /hooks and approve the gate's hooks"
	server := exec.CommandContext(ctx, "codex", "app-server")
	server.Dir, server.Env = cmp.Or(s.Machine.Project, s.Machine.Home), s.Config.Environ()
	hooks, err := ListCodexHooks(server, patience)
	if err != nil && e.EverTrustedByCodex(s.Machine) {
		return new(found(Warn, "Codex has trusted the entry in "+e.File+", but cannot be asked if it still does ("+err.Error()+")", "type /hooks in Codex to see"))
	}
	keys := e.CodexKeys()
	at := slices.IndexFunc(hooks, func(h CodexHook) bool { return slices.Contains(keys, filepath.ToSlash(h.Key)) })
	switch {
	case err == nil && at < 0:
		return new(found(Fail, "Codex does not load "+e.File, "start codex here, trust the folder, and read its warnings about that file"))
	case err != nil || !hooks[at].runs():
		return new(found(Fail, "the entry in "+e.File+" is not trusted and enabled, so Codex skips it without a word", fix))
	}
	return nil
}

// ListCodexHooks starts server, which is `codex app-server`, and asks it for the hooks of its folder.
func ListCodexHooks(server *exec.Cmd, patience time.Duration) ([]CodexHook, error) {
	requests, inErr := server.StdinPipe()
	answers, outErr := server.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	// The npm package's launcher passes no kill on to Codex, which ends with its input.
	defer func() {
		requests.Close()
		defer time.AfterFunc(2*time.Second, func() { _ = server.Process.Kill() }).Stop()
		_ = server.Wait()
	}()
	defer time.AfterFunc(patience, func() { answers.Close() }).Stop()
	decoder := jsontext.NewDecoder(answers)
	fmt.Fprintln(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"intutic-gate","version":"1"}}}`)
	if _, err := awaitCodex(decoder, "1"); err != nil {
		return nil, err
	}
	folder, _ := jsontext.AppendQuote(nil, server.Dir)
	fmt.Fprintf(requests, `{"method":"initialized"}`+"\n"+`{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}`+"\n", folder)
	return awaitCodex(decoder, "2")
}

// awaitCodex skips notifications until the answer to a request.
func awaitCodex(decoder *jsontext.Decoder, id string) ([]CodexHook, error) {
	for {
		var message struct {
			ID    jsontext.Value `json:"id"`
			Error *struct {
				Message string `json:"message"`
			} `json:"error"`
			Result struct {
				Data []struct {
					Hooks []CodexHook `json:"hooks"`
				} `json:"data"`
			} `json:"result"`
		}
		switch err := json.UnmarshalDecode(decoder, &message); {
		case errors.Is(err, io.EOF), errors.Is(err, os.ErrClosed):
			return nil, errors.New("it gave no answer")
		case err != nil:
			return nil, err
		case string(message.ID) != id:
			continue
		case message.Error != nil:
			return nil, errors.New(message.Error.Message)
		}
		var hooks []CodexHook
		for _, folder := range message.Result.Data {
			hooks = append(hooks, folder.Hooks...)
		}
		return hooks, nil
	}
}
