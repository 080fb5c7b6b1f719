package query

import "strings"

// Redis judges one command, given as its words. The result is the zero
// Statement for a command that only reads.
func Redis(words []string) Statement {
	if len(words) == 0 {
		return Statement{}
	}
	switch name := strings.ToUpper(words[0]); name {
	case "FLUSHALL", "FLUSHDB":
		return Statement{Loss: Flush, Writes: true, Summary: name}
	case "EVAL":
		if len(words) > 1 {
			return redisEval(words[1], words[2:])
		}
	case "FT.DROPINDEX":
		// DD deletes the indexed documents too.
		return Statement{Loss: lossIf(len(words) > 2 && strings.EqualFold(words[2], "DD"), Drop), Writes: true, Summary: name}
	default:
		if redisWrites(name) {
			return Statement{Writes: true, Summary: name}
		}
	}
	return Statement{}
}

func redisWrites(name string) bool {
	switch name {
	case "SET", "SETEX", "PSETEX", "SETNX", "MSET", "MSETNX", "GETSET", "GETDEL", "APPEND", "SETRANGE", "SETBIT",
		"INCR", "INCRBY", "INCRBYFLOAT", "DECR", "DECRBY", "DEL", "UNLINK", "RENAME", "RENAMENX", "MOVE", "COPY", "RESTORE",
		"MIGRATE", "SWAPDB", "EXPIRE", "PEXPIRE", "EXPIREAT", "PEXPIREAT", "PERSIST", "HSET", "HMSET", "HSETNX", "HDEL",
		"HINCRBY", "HINCRBYFLOAT", "LPUSH", "RPUSH", "LPOP", "RPOP", "BLPOP", "BRPOP", "LSET", "LREM", "LTRIM", "LINSERT",
		"LMOVE", "RPOPLPUSH", "SADD", "SREM", "SPOP", "SMOVE", "SINTERSTORE", "SUNIONSTORE", "SDIFFSTORE", "ZADD", "ZREM",
		"ZINCRBY", "ZPOPMIN", "ZPOPMAX", "ZREMRANGEBYSCORE", "ZREMRANGEBYRANK", "ZREMRANGEBYLEX", "ZUNIONSTORE", "ZINTERSTORE",
		"XADD", "XDEL", "XTRIM", "PFADD", "PFMERGE", "GEOADD", "JSON.SET", "JSON.DEL", "EVALSHA", "FCALL", "REPLICAOF", "SLAVEOF":
		return true
	}
	return false
}

// redisEval judges a Lua script by the commands it calls. arguments are the
// count of keys, the keys, then ARGV.
func redisEval(script string, arguments []string) Statement {
	ts := lexScript(script, cypherQL)
	var writes, deletes, listsAll bool
	for i, t := range ts {
		if !t.is("CALL", "PCALL") || ts.at(i+2).kind != literal {
			continue
		}
		switch name := strings.ToUpper(ts[i+2].text); name {
		case "FLUSHALL", "FLUSHDB":
			return Statement{Loss: Flush, Writes: true, Summary: "EVAL that calls " + name}
		case "KEYS":
			listsAll = listsAll || isEveryKey(ts.inside(i+1).element(1), arguments)
		case "SCAN":
			call := ts.inside(i + 1)
			listsAll = listsAll || !strings.EqualFold(call.element(2).at(0).text, "MATCH") || isEveryKey(call.element(3), arguments)
		default:
			deletes = deletes || name == "DEL" || name == "UNLINK"
			writes = writes || redisWrites(name)
		}
	}
	if deletes && listsAll {
		return Statement{Loss: Flush, Writes: true, Summary: "EVAL that deletes every key"}
	}
	return Statement{Writes: writes, Summary: onlyIf(writes, "EVAL")}
}

// isEveryKey reports whether a Lua expression is the pattern *, itself or as the script's last argument.
func isEveryKey(pattern tokens, arguments []string) bool {
	if pattern.at(0).is("ARGV", "KEYS") && pattern.after(1) == len(pattern) {
		return len(arguments) > 0 && arguments[len(arguments)-1] == "*"
	}
	return len(pattern) == 1 && pattern[0].text == "*"
}

// RedisScript reads commands as redis-cli does from its input: one a line, or
// in the wire protocol that --pipe takes.
func RedisScript(text string) []Statement {
	var found []Statement
	var wire []string // the arguments so far of a command in the wire protocol
	inWire := false
	add := func(words []string) {
		if s := Redis(words); s != (Statement{}) {
			found = appendNew(found, s)
		}
	}
	afterLength := false
	for line := range strings.Lines(strings.TrimPrefix(text, byteOrderMark)) {
		line = strings.TrimSpace(line)
		isHeader := len(line) > 1 && strings.Trim(line[1:], "0123456789") == ""
		switch {
		case afterLength:
			wire, afterLength = append(wire, line), false
		case inWire && isHeader && line[0] == '$':
			afterLength = true
		default:
			add(wire)
			wire, inWire = wire[:0], isHeader && line[0] == '*'
			add(redisWords(line))
		}
	}
	add(wire)
	return found
}

// redisWords splits a line, without the repeat count that may lead it.
func redisWords(line string) []string {
	var words []string
	for c := (cursor{text: line}); c.pos < len(line); {
		switch b, start := line[c.pos], c.pos; {
		case b <= ' ':
			c.pos++
		case b == '"' || b == '\'':
			words = append(words, strings.ReplaceAll(c.quoted(b, true), `\`+string(b), string(b)))
		default:
			for c.peek(0) > ' ' {
				c.pos++
			}
			words = append(words, line[start:c.pos])
		}
	}
	if len(words) > 1 && strings.Trim(words[0], "0123456789") == "" {
		return words[1:]
	}
	return words
}
