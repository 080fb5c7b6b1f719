package inline

import "testing"

func TestRubyOperations(t *testing.T) {
	t.Parallel()
	check(t, Ruby, rubyExamples)
}

var rubyExamples = []example{
	{`require 'fileutils'; FileUtils.rm_rf(Dir.home)`, "rmtree /h"},
	{`FileUtils.rm_rf "#{ENV['HOME']}/a", secure: true`, "rmtree /h/a"},
	{`include FileUtils⏎rm_rf %w[a b]`, "rmtree a; rmtree b"},
	{`FileUtils.rm_r File.expand_path('~/a')`, "rmtree /h/a"},
	{`FileUtils.rm_rf(File.expand_path('..', __dir__))`, "rmtree /h/p"},
	{`FileUtils.rm_rf Dir['/h/*']`, "rmtree /h/*"},
	{`Dir.glob('*.o').each { |f| File.delete f }`, "rm *.o"},
	{`Dir.children('.').each do |f|⏎  File.delete(f) if f.end_with?('.o')⏎end`, "rm *.o"},
	{`(Pathname.new('/a') + 'b').rmtree`, "rmtree /a/b"},
	{`Pathname.new('a').children.each(&:rmtree)`, "rmtree a/*"},
	{`for d in %w[a b] do File.delete d end`, "rm a; rm b"},
	{`Dir.chdir('/x') { system 'a' }; system 'b'`, "sh a @/x; sh b"},
	{`def go(c)⏎  if c⏎    system c⏎  end⏎end⏎go 'a'`, "sh a"},
	{`system('git', 'gc', chdir: '/x')`, "exec [git gc] @/x"},
	{`puts ´a´ + %x(b)`, "sh a; sh b"},
	{`Kernel.exec 'a' unless x`, "sh a"},
	{`eval Net::HTTP.get(URI('https://example.com'))`, "download"},
	{`ActiveRecord::Base.connection.execute(<<~SQL)⏎DROP TABLE t⏎SQL`, "sql DROP TABLE t⏎"},
	{`puts File.read('.env')`, "show .env"},
	{`File.foreach('.env') { |l| puts l }`, "show .env"},
	{`File.open('.env') { |f| $stdout << f.read }`, "show .env"},
	{`puts File.read('.env').size`, "read .env"},
	{`File.write('a', File.read('a').gsub(/'/, 'b'))`, "read a; write a"},
	{`File.open('a', 'a') { |f| f.puts ENV['A'] }`, "append a"},
	{`puts ENV.fetch('A')`, "env A"},
	{`ENV.each { |k, v| puts "#{k}=#{v}" }`, "env *"},
	{`puts ENV.keys`, ""},
	{`puts 'system("a") #{´b´}' # system 'c'`, ""},
	{`x = <<~A⏎system 'a'⏎A⏎[1].delete(1)⏎=begin⏎system 'b'⏎=end`, ""},
	{`FileUtils::rm_rf(File.join(Dir.pwd, '.git'))`, "rmtree /h/p/.git"},
	{`p ENV.to_h`, "env *"},
	{`print IO.readlines('.env').join`, "show .env"},
	{`x = if a then system('a') else system('b') end`, "sh a; sh b"},
	{`x = '/a'; FileUtils.rm_rf x`, "rmtree /a"},
}
