package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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
