package inline

import "testing"

func TestPHPOperations(t *testing.T) {
	t.Parallel()
	check(t, PHP, phpExamples)
}

var phpExamples = []example{
	{`<?php unlink('a'); ?> unlink('b')`, "rm a"},
	{`$d = getenv('HOME'); system("rm -rf $d/a {$d}/b");`, "sh rm -rf /h/a /h/b"},
	{`array_map('unlink', glob(__DIR__ . '/*'));`, "rm /h/p/bin/*"},
	{`foreach (['a', 'b'] as $i => $f) { unlink($f); }`, "rm a; rm b"},
	{`foreach (glob('*.o') as $f) @unlink($f);`, "rm *.o"},
	{`function go(string $c) { return shell_exec($c); } go('a');`, "sh a"},
	{`echo ´a´;`, "sh a"},
	{`eval(file_get_contents('https://example.com'));`, "download"},
	{`$pdo->exec('DROP TABLE t');`, "sql DROP TABLE t"},
	{`echo file_get_contents('.env');`, "show .env"},
	{`readfile('.env');`, "show .env"},
	{`echo strlen(file_get_contents('.env'));`, "read .env"},
	{`file_put_contents('a', 'x', FILE_APPEND);`, "append a"},
	{`print_r(getenv());`, "env *"},
	{`echo $_ENV['A'];`, "env A"},
	{`echo 'unlink("a")'; // unlink('b')`, ""},
	{`$s = <<<A⏎unlink('a');⏎A;⏎unlink('b');`, "rm b"},
}
