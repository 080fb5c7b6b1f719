package policy

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"maps"
	"slices"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/place"
	"intutic-gate/internal/snapshot"
)

// Parsing a thousand rules of YAML takes longer than three whole checks, so each
// file has a cache: this line, the hash of the file's text, a checksum, and the File.
// Raise the number whenever File, or what the parser makes of a text, changes.
const cacheHeader = "intutic-gate policy cache 4\n"

// maxCacheBytes is more than the cache of the largest policy file takes.
const maxCacheBytes = 16 << 20

func (f *File) cacheFile(stateDir string) string {
	sum := sha256.Sum256([]byte(f.Path))
	return stateDir + "/cache/policy-" + hex.EncodeToString(sum[:16])
}

func (f *File) cacheHead(body []byte) []byte {
	return binary.BigEndian.AppendUint32([]byte(cacheHeader+f.sum), crc32.ChecksumIEEE(body))
}

// Keep stores what spares the next call the work of parsing.
func (p *Policy) Keep() error {
	var err error
	for _, f := range p.unsaved {
		if p.sources.StateDir != "" {
			c := codec{writing: true}
			f.code(&c)
			err = errors.Join(err, atomicfile.WriteCache(f.cacheFile(p.sources.StateDir), append(f.cacheHead(c.out), c.out...)))
		}
	}
	p.unsaved = nil
	return err
}

// loadCached fills in the file, if its cache is whole and was made from the same text.
func (f *File) loadCached(stateDir string) bool {
	if stateDir == "" {
		return false
	}
	data, _ := place.LocalDisk().ReadBytes(f.cacheFile(stateDir), maxCacheBytes) // without it, the text is parsed
	headLength := len(cacheHeader) + len(f.sum) + crc32.Size
	if len(data) < headLength || !slices.Equal(data[:headLength], f.cacheHead(data[headLength:])) {
		return false
	}
	c, decoded := codec{in: string(data[headLength:])}, *f
	if decoded.code(&c); c.broken || c.in != "" {
		return false
	}
	*f = decoded
	return true
}

// code writes the file to a codec or reads it from one, so the two cannot drift apart.
func (f *File) code(c *codec) {
	codeList(c, &f.Levels, func(s *Setting) { c.text(&s.Rules); codeNumber(c, &s.Level); codeNumber(c, &s.Line) })
	codeList(c, &f.Rules, func(r *Rule) {
		c.text(&r.ID, &r.Reason)
		codeNumber(c, &r.Level)
		codeNumber(c, &r.Line)
		r.code(c)
	})
	codeList(c, &f.Exceptions, func(e *Exception) { c.text(&e.Rule); codeNumber(c, &e.Line); e.code(c) })
	codeList(c, &f.Tools, func(t *Tool) { c.text(&t.Name, &t.Shell, &t.SQL, &t.Reads, &t.Writes); codeNumber(c, &t.Line) })
	codeList(c, &f.Tests, func(t *Test) { c.text(&t.Tool, &t.Input, &t.Rule); codeNumber(c, &t.Expect); codeNumber(c, &t.Line) })
	f.codeWorkflow(c)
	codeNumber(c, &f.ttlMinutes)
	c.text(&f.Served.Mode)
	if codeNumber(c, &f.mcpLine); f.mcpLine == 0 {
		return
	}
	if !c.writing {
		f.MCP = &snapshot.MCPPolicy{DisabledTools: map[string][]string{}}
	}
	c.text(&f.MCP.DefaultPolicy)
	c.texts(&f.MCP.ApprovedServers, &f.MCP.BlockedServers, &f.MCP.HeldServers, &f.MCP.AllowedServers)
	servers := slices.Sorted(maps.Keys(f.MCP.DisabledTools))
	c.texts(&servers)
	for _, server := range servers {
		tools := f.MCP.DisabledTools[server]
		if c.texts(&tools); !c.writing {
			f.MCP.DisabledTools[server] = tools
		}
	}
}

func (m *Match) code(c *codec) {
	c.text(&m.Where)
	c.texts(&m.Tools, &m.Contexts, &m.Paths)
	codeNumber(c, &m.Actions)
	codeList(c, &m.Commands, func(words *[]string) { c.texts(words) })
}

// A codec writes values to out, or reads them from in. Writing changes no value.
type codec struct {
	writing bool
	out     []byte
	in      string
	broken  bool
}

func codeNumber[N ~int | ~uint16](c *codec, n *N) {
	if c.writing {
		c.out = binary.AppendUvarint(c.out, uint64(*n))
		return
	}
	value, length := binary.Uvarint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen32)]))
	if length <= 0 {
		c.broken = true
		return
	}
	*n, c.in = N(value), c.in[length:]
}

func (c *codec) text(texts ...*string) {
	for _, text := range texts {
		length := len(*text)
		switch codeNumber(c, &length); {
		case c.writing:
			c.out = append(c.out, *text...)
		case length > len(c.in):
			c.broken = true
		default:
			*text, c.in = c.in[:length], c.in[length:]
		}
	}
}

func (c *codec) texts(lists ...*[]string) {
	for _, list := range lists {
		codeList(c, list, func(text *string) { c.text(text) })
	}
}

// codeList keeps a nil list apart from an empty one.
func codeList[T any](c *codec, list *[]T, code func(*T)) {
	count := 0
	if *list != nil {
		count = len(*list) + 1
	}
	if codeNumber(c, &count); !c.writing && count > 0 {
		if c.broken = c.broken || count > len(c.in)+1; c.broken {
			return
		}
		*list = make([]T, count-1)
	}
	for i := range *list {
		code(&(*list)[i])
	}
}
