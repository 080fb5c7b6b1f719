package main

func powerShellRows(typical *workload) []row {
	sized := func(size int) *workload { return check(powerShell(size)) }
	return append(tenfold("200 KB of PowerShell", 200_000, sized), row{"300 bytes of PowerShell", wallTime, sized(300), 1.3, typical})
}

func powerShell(size int) toolCall {
	script := fill(size, "$out = Join-Path build part-#\n", "if (Test-Path $out) { Remove-Item $out -Recurse -Force }\n",
		"Get-ChildItem src -Filter *.cs | ForEach-Object { Copy-Item $_.FullName $out }\n", "git add \"src\\part-#.cs\"\n")
	return toolCall{"PowerShell", bash(script).input}
}
