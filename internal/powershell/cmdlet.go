package powershell

import (
	"maps"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
)

// A cmdlet is one that has a POSIX counterpart. Any other stays a program of its own name.
type cmdlet struct {
	// names has "|" between the cmdlet's name and its aliases.
	names string
	signature
	as func(u *use) string
}

// A use is one call of a cmdlet.
type use struct {
	*parser
	binding
	args []argument
	// source is the code that its pipeline starts with, or "".
	source string
	// taken holds the parameters whose values are in the counterpart.
	taken map[string]bool
}

const (
	// posixAliases are programs too, where there are any. They are the program when its flags are given.
	posixAliases = "rm|rmdir|cp|mv|cat|ls|echo|cd|pwd|pushd|popd|mkdir|tee|sort|kill|curl|wget"
	// posixFirst are the program unless a parameter is spelled out.
	posixFirst = "tee|sort|kill|curl|wget"

	runsInput = "pwsh -Command -"
)

func findCmdlet(name string) *cmdlet {
	for _, family := range [...][]cmdlet{fileCmdlets(), otherCmdlets()} {
		for i := range family {
			if slices.Contains(strings.Split(strings.ToLower(family[i].names), "|"), name) {
				return &family[i]
			}
		}
	}
	return nil
}

func (p *parser) invokeCmdlet(c *cmdlet, name string, args []argument, source string) (string, bool) {
	u := &use{parser: p, binding: bind(c.signature, args), args: args, source: source, taken: map[string]bool{}}
	spelledOut := slices.ContainsFunc(args, func(arg argument) bool { return len(arg.parameter) > len("-r") })
	switch isPOSIX := argv.OneOf(posixAliases, name); {
	case isPOSIX && u.unbound, argv.OneOf(posixFirst, name) && !spelledOut:
		return "", false
	case !isPOSIX || spelledOut || source != "" && name == "rm":
		p.note(Hint)
	}
	code := ":"
	if u.values["whatif"].text() != "true" {
		code = c.as(u)
	}
	// What the counterpart leaves out may still run commands.
	for _, parameter := range slices.Sorted(maps.Keys(u.values)) {
		v := u.values[parameter]
		if !u.taken[parameter] && slices.ContainsFunc(v.joined(""), func(part piece) bool { return part.kind == outputPiece }) {
			code = discard(v.printed()) + "\n" + code
		}
	}
	return code, true
}

// get returns a parameter's value, which must then stand in the counterpart once.
func (u *use) get(parameter string) value {
	u.taken[parameter] = true
	return u.values[parameter]
}

// flag returns a parameter as a program's flag and its value, or "" if it is not given.
func (u *use) flag(flag, parameter string) string {
	return when(u.has(parameter), flag+" "+u.get(parameter).arg())
}

// fed has code read a parameter if it is given, and otherwise the pipeline.
func (u *use) fed(parameter, code string) string {
	if !u.has(parameter) && u.source != "" {
		return code
	}
	return group(u.get(parameter).printed()) + " | " + code
}

// named adds the cmdlet as a program of its own, so that a policy can name it.
func (u *use) named(name, code string) string {
	words := []string{name}
	for _, arg := range u.args {
		if arg.parameter != "" {
			words = append(words, quote("-"+arg.parameter))
		} else if arg.text() != "" {
			words = append(words, quote(arg.text()))
		}
	}
	return code + "\n" + line(words...) + " >/dev/null"
}

func otherCmdlets() []cmdlet {
	passes := func(*use) string { return "cat" }
	return []cmdlet{
		{"Write-Output|echo|write|Write-Host|Write-Information|Write-Warning|Write-Error|throw", signature{
			"object", "object|inputobject|message= nonewline noenumerate foregroundcolor= backgroundcolor= separator=",
		}, func(u *use) string { return u.fed("object", "cat") }},
		{"Out-Null", signature{}, func(*use) string { return "cat >/dev/null" }},
		{"Out-String|Out-Host|oh|Out-Default|Sort-Object|sort|Get-Unique|gu|ConvertFrom-StringData|ConvertFrom-Csv", signature{}, passes},
		{"ConvertFrom-Json|ConvertTo-Json", signature{"inputobject", "inputobject= depth= compress ashashtable"}, func(u *use) string { return u.fed("inputobject", "cat") }},
		{"Select-Object|select|Format-Table|ft|Format-List|fl", signature{"property", "property|expandproperty= first|last|index= skip= unique autosize wrap"}, selectObject},
		{"Where-Object|where|?", signature{}, whereObject},
		{"ForEach-Object|foreach|%", signature{"process", "process|parallel|membername= begin= end= throttlelimit="}, forEachObject},
		{"Select-String|sls", signature{"pattern path", "pattern= " + pathParameter + " quiet list raw simplematch casesensitive notmatch allmatches context= include= exclude= encoding= inputobject="}, selectString},
		{"Set-Alias|sal|New-Alias|nal", signature{"name value", "name= value= scope= option= description= force"}, func(u *use) string {
			u.meanings[strings.ToLower(u.values["name"].text())] = u.values["value"].text()
			return ":"
		}},
		{"Invoke-Expression|iex", signature{"command", "command="}, func(u *use) string { return u.fed("command", runsInput) }},
		{"Invoke-WebRequest|iwr|Invoke-RestMethod|irm|curl|wget|Start-BitsTransfer", signature{
			"uri", "uri|source= method|custommethod= body|form= infile= outfile|destination= headers= contenttype= useragent= timeoutsec= credential= " +
				"authentication= token= proxy= websession= sessionvariable= maximumredirection= usebasicparsing usedefaultcredentials skipcertificatecheck skiphttperrorcheck passthru",
		}, webRequest},
		{"Start-Process|saps|start", signature{
			"filepath argumentlist", "filepath|path= argumentlist|args= workingdirectory= verb= windowstyle= credential= " +
				"redirectstandardoutput|rso= redirectstandarderror|rse= redirectstandardinput|rsi= wait nonewwindow|nnw passthru",
		}, startProcess},
		{"Stop-Process|spps|kill", signature{"id", "id= name|processname= force passthru"}, func(u *use) string {
			return u.named("Stop-Process", line("pkill", u.get("name").args(), u.get("id").args()))
		}},
		{"Invoke-Sqlcmd", signature{"query", "query= inputfile= serverinstance= database= username= password= connectionstring= querytimeout= trustservercertificate"}, func(u *use) string {
			return u.named("Invoke-Sqlcmd", line("sqlcmd", u.flag("-d", "database"), u.flag("-Q", "query"), u.flag("-i", "inputfile")))
		}},
	}
}

func selectObject(u *use) string {
	switch {
	case listsEnvironment(u.source) && argv.OneOf("name|key", strings.ToLower(u.values["property"].text())):
		return "cut -d= -f1"
	case u.has("first"):
		return "head"
	}
	return "cat"
}

// whereObject is a search for the words of its condition. Like grep, it leaves an unknown part of a list.
func whereObject(u *use) string {
	const longest = 256
	var condition []string
	for _, arg := range u.args {
		condition = append(condition, arg.source[:min(len(arg.source), longest)])
	}
	return "grep -e " + quote(strings.Join(condition, " "))
}

func forEachObject(u *use) string {
	if v := u.values["process"]; v.text() != "" {
		return forEachItem(u.member(variable(currentItem), strings.ToLower(v.text()), nil).printed())
	}
	var blocks []string
	for _, block := range u.get("process").words {
		blocks = append(blocks, single(block).printed())
	}
	return forEachItem(strings.Join(append(blocks, ":"), "\n"))
}

func forEachItem(body string) string {
	return "while read -r " + currentItem + "; do " + group(body) + " </dev/null\ndone"
}

func selectString(u *use) string {
	search := line("grep", when(u.on("quiet"), "-q"), when(u.on("notmatch"), "-v"), "-e", u.get("pattern").arg(), "--")
	switch {
	case u.has("path"):
		return line(search, u.get("path").paths())
	case listsFiles(u.source):
		return eachPath + search
	}
	return u.fed("inputobject", search)
}

func webRequest(u *use) string {
	request := line("curl", u.flag("-X", "method"), u.flag("--data-raw", "body"), u.flag("-T", "infile"), u.flag("-o", "outfile"), u.get("uri").args())
	if u.source != "" {
		request += " --data-binary @-"
	}
	return request
}

// startProcess joins the arguments as Windows does. The program splits them again.
func startProcess(u *use) string {
	return line("(", when(u.has("workingdirectory"), "cd "+u.get("workingdirectory").paths()+" &&"),
		"cmd /c", `'"'`+u.get("filepath").arg()+`'" '`+u.get("argumentlist").arg(), ")")
}
