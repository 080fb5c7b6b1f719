package inline

import "testing"

func TestPerlOperations(t *testing.T) {
	t.Parallel()
	check(t, Perl, perlExamples)
}

var perlExamples = []example{
	{`use File::Path qw(rmtree); rmtree($ENV{HOME})`, "rmtree /h"},
	{`File::Path::remove_tree("$ENV{HOME}/a", {verbose => 1})`, "rmtree /h/a"},
	{`my $d = '/a'; rmtree $d . "/b" or die`, "rmtree /a/b"},
	{`rmtree(['a', 'b'])`, "rmtree a; rmtree b"},
	{`unlink glob '~/*'`, "rm /h/*"},
	{`unlink <*.o>`, "rm *.o"},
	{`unlink for qw(a b)`, "rm a; rm b"},
	{`unlink @ARGV`, "rm one; rm two"},
	{`foreach my $f (glob("*")) { next unless $f =~ /\.o$/; unlink $f; }`, "rm **/¿"},
	{`find(sub { unlink if /\.o$/ }, 'a')`, "rm a/**/¿"},
	{`sub go { my ($c) = @_; system($c) } go('a');`, "sh a"},
	{`sub go { my $c = shift; system $c } go 'a';`, "sh a"},
	{`system('git', 'gc') == 0 or die`, "exec [git gc]"},
	{`print ´a´, qx{b}; exec q(c)`, "sh a; sh b; sh c"},
	{`open(my $p, '-|', 'a b'); open P, "c |";`, "sh a b; sh c"},
	{`chdir '/x'; rename 'a', 'b'`, "mv a b @/x"},
	{`eval { unlink 'a' }; eval "unlink 'b'"`, "rm a; rm b"},
	{`use LWP::Simple; eval get('https://example.com')`, "download"},
	{`$dbh->do("DROP TABLE t")`, "sql DROP TABLE t"},
	{`open F, ".env"; print <F>`, "show .env"},
	{`open(my $f, '<', '.env') or die; while (<$f>) { print }`, "show .env"},
	{`open my $f, '<', '.env'; while (my $l = <$f>) { chomp $l; print "$l\n" }`, "show .env"},
	{`open F, '<.env'; print while <F>`, "show .env"},
	{`open I, 'a'; open O, '>>b'; print O $_ while <I>`, "read a; append b"},
	{`print <>`, "show one; show two"},
	{`print "$_=$ENV{$_}\n" for keys %ENV`, "env *"},
	{`print $ENV{TOKEN}`, "env TOKEN"},
	{`s/unlink 'a'/system("b")/g; s{´a´}{b}; tr/'/"/; $h{s} = 1; print 'unlink "a"' # unlink 'b'`, ""},
	{`print <<'A';⏎unlink 'a';⏎A⏎unlink 'b';`, "rm b"},
	{`for my $d ('a') { rmtree($d) if -d $d }`, "rmtree a"},
	{`opendir(my $d, 'a'); for (readdir $d) { unlink "a/$_" }`, "rm a/*"},
	{`local $/; open(F, '<', "$ENV{HOME}/k"); my $s = <F>; print $s`, "show /h/k"},
	{`print do { local (@ARGV, $/) = '.env'; <> }`, "show .env"},
	{`rmtree("$FindBin::Bin/a"); rmtree($FindBin::Bin . '/b')`, "rmtree /h/p/bin/a; rmtree /h/p/bin/b"},
}
