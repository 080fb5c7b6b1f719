package inline

import (
	"encoding/base64"
	"os"
	"path"
	"strconv"
	"strings"
)

// compute returns the value of a library call that changes nothing.
func (r *reader) compute(act action, c call) value {
	first, second := c.arg(0, ""), c.arg(1, "")
	switch act {
	case getenv:
		if len(c.args) == 0 {
			return r.named("$_ENV")
		}
		return r.getenv(c.arg(0, "key"), c.arg(1, "default"))
	case importName:
		if r.lang == Ruby {
			r.stars = append(r.stars, first.text+".")
		}
		if r.lang == Python && c.root.is("__import__") && len(c.args) == 1 {
			first.text, _, _ = strings.Cut(first.text, ".")
		}
		return jsModule(first.text)
	case getattr:
		return r.member(first, r.str(second))
	case same:
		if first.kind == handle || first.kind == request {
			return value{kind: pick(first.kind == request, request, unknown), taint: first.taint}
		}
		if first.kind == environ && c.root.among("sorted list") {
			return envKeys()
		}
		first.kind = pick(first.kind == pathObject, text, first.kind)
		return first
	case vector:
		return listOf(r.flatten(c.args...)...)
	case paste:
		return r.paste(c)
	case opaque:
		return value{}
	case compile:
		return value{kind: pattern}
	case sprintf:
		return r.format(first, c.args[min(1, len(c.args)):])
	case decode:
		if plain, err := base64.StdEncoding.DecodeString(first.text); err == nil && r.known(first) && (second.text == "base64" || !c.root.is("from")) {
			first.text = string(plain)
		}
		return first
	case keys:
		return pick(first.kind == environ, envKeys(), value{})
	case pairs:
		if first.kind == environ {
			return envPairs(first)
		}
		var all []value
		for _, item := range first.elements() {
			key := value{kind: pick(item.key == "", unknown, text), text: item.key}
			item.key, item.taint = "", first.taint
			all = append(all, listOf(key, item))
		}
		return listOf(all...)
	case mapOver, filterBy:
		over := pick(len(c.args) > 2, listOf(c.args[min(1, len(c.args)):]...), second)
		return r.each(over, 0, func(item value) value {
			result := r.apply(first, call{args: pick(r.lang == Ruby && item.kind == list, item.items, []value{item})})
			if act == mapOver {
				return result
			}
			narrow(pick(first.kind == pattern || first.kind == test, value{entry: item.entry}, result), false)
			return item
		})
	case joinWith:
		v := r.concat(pick(first.kind == unknown, "", r.str(first)), r.flatten(c.args[min(1, len(c.args)):]...)...)
		v.taint |= second.taint
		return v
	case shift:
		variable := pick(r.calls > 0, "$_", "$ARGV")
		held, ok := r.vars[variable]
		items := r.flatten(pick(ok, held, texts(r.Args)))
		r.set(variable, listOf(items[min(1, len(items)):]...))
		return listOf(items...).elements()[0]
	case glob, globBelow, listNames, listPaths, walk, findBelow:
		v := r.listing(act, c)
		if c.target != "" {
			r.set(c.target, v)
		}
		return v
	}
	v := r.computePath(act, c)
	if v.kind == text && (act == makePath || first.kind == pathObject && act != basename || r.lang == Python && c.root.among("home cwd")) {
		v.kind = pathObject
	}
	return v
}

func (r *reader) computePath(act action, c call) value {
	first := c.arg(0, "")
	switch act {
	case join, joinRestart, makePath:
		return r.join(act != join, r.flatten(c.args...)...)
	case resolve:
		return r.absolute(r.join(true, r.flatten(c.args...)...))
	case resolveURL:
		if base := c.arg(1, ""); strings.HasPrefix(r.str(base), "/") {
			return r.join(true, derived(text, path.Dir(base.text)), first)
		}
	case expandPath:
		return r.absolute(r.join(true, pick(len(c.args) > 1, r.expandHome(c.arg(1, "")), derived(text, ".")), r.expandHome(first)))
	case expandUser:
		return r.expandHome(first)
	case expandVars:
		v := derived(text, "", first)
		v.text = os.Expand(r.str(first), func(key string) string {
			held := r.getenv(derived(text, key), value{})
			v.absorb(held)
			return held.text
		})
		return v
	case dirname, basename:
		if last := path.Base(r.str(first)); first.isText() && r.known(derived(text, last)) {
			return derived(text, pick(act == basename, last, path.Dir(first.text)), first)
		}
	case home:
		return derived(text, r.Home)
	case cwd:
		return derived(text, r.Dir)
	case tempRoot:
		return derived(text, "/tmp")
	case tempName:
		return derived(text, "/tmp/tmp.inline")
	}
	return opaqueCall(c)
}

// listing returns a list with one item that stands for every entry of a folder.
func (r *reader) listing(act action, c call) value {
	parts := r.flatten(c.args...)
	found := func(parts ...value) value {
		v := r.join(true, parts...)
		return value{kind: pick(c.arg(0, "").kind == pathObject || act == listPaths, pathObject, text), text: v.text, entry: &entry{}}
	}
	dir, star, below := listOf(parts...).elements()[0], derived(text, "*"), derived(text, "**")
	if len(parts) == 0 {
		dir = derived(text, ".")
	}
	switch act {
	case listNames:
		return listOf(found(star))
	case listPaths:
		return listOf(found(dir, star))
	case walk:
		return listOf(listOf(r.join(true, dir, below), listOf(found(star)), listOf(found(star))))
	case findBelow:
		v := found(dir, below, star)
		r.set("$File.Find.name", v)
		return listOf(v)
	case globBelow:
		return listOf(found(dir, below, c.arg(1, "pattern")))
	}
	if base, ok := c.option("root_dir base cwd"); ok {
		return listOf(found(base, dir))
	}
	if r.lang != JavaScript && len(parts) > 1 && parts[1].kind == text && c.arg(0, "").kind != list {
		return listOf(found(parts[:2]...))
	}
	return r.each(c.arg(0, "pathname"), 0, func(v value) value { return found(pick(r.lang == Perl, r.expandHome(v), v)) })
}

// format fills in %s and {} fields.
func (r *reader) format(template value, args []value) value {
	var parts []value
	c, next, s := call{args: args}, 0, r.str(template)
	for len(parts) < maxItems {
		i := strings.IndexAny(s, pick(r.lang == Python, "%{", "%"))
		if i < 0 {
			break
		}
		end, key, index := i+1+strings.IndexAny(s[i+1:], pick(s[i] == '{', "}", "sdrfx%")), "", next
		if s[i] == '{' && end > i {
			key = s[i+1 : wordEnd(s, i+1)]
		}
		if n, err := strconv.Atoi(key); err == nil {
			index = n
		}
		if parts = append(parts, derived(text, s[:i])); end == i || s[end] == '%' {
			parts = append(parts, derived(text, s[i:i+1]))
		} else {
			parts, next = append(parts, c.arg(index, key)), next+1
		}
		s = s[end+1:]
	}
	v := r.concat("", append(parts, derived(text, s))...)
	v.taint |= template.taint | derived(unknown, "", args...).taint
	return v
}
