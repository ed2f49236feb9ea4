package shellparse

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// printing lists harmless scripts and their output, for the analyser and for the real shells alike.
var printing = []struct {
	dialect      model.Dialect
	script, want string
}{
	{model.Bash, `printf '<%s>' a\ b "c\d\$" 'e\f' $'g\th' "" ''x`, "<a b><c\\d$><e\\f><g\th><><x>"},
	{model.Bash, `x=' a  b '; printf '<%s>' $x "$x" c${x}d`, "<a><b>< a  b ><c><a><b><d>"},
	{model.Bash, `IFS=:; x=a::b:; printf '<%s>' $x`, "<a><><b>"},
	{model.Bash, `IFS=' ,'; x='a , b,,c'; printf '<%s>' $x`, "<a><b><><c>"},
	{model.Bash, `set -- 'a b' '' c; printf '<%s>' "x$@y" "$*" $@ $#`, "<xa b><><cy><a b  c><a><b><c><3>"},
	{model.Bash, `set --; printf '<%s>' a "$@" "${none[@]}" b`, "<a><b>"},
	{model.Bash, `e=; printf '<%s>' ${u-a} ${e-b} ${e:-c d} "${e:-c d}" ${e+f} "${e:+g}"`, "<a><c><d><c d><f><>"},
	{model.Bash, `x=a.b.c; echo ${x#*.} ${x##*.} ${x%.*} ${x%%.*} ${x#z} ${#x}`, "b.c c a.b a a.b.c 5\n"},
	{model.Bash, `x=aXbXc; echo ${x/X/-} ${x//X} ${x/#a/1} ${x/%c/2} ${x//[a-b]/_} ${x^} ${x,,}`, "a-bXc abc 1XbXc aXbX2 _X_Xc AXbXc axbxc\n"},
	{model.Bash, `x='a*b'; echo "${x#"a*"}" "${x#a*}" "${x/\*/-}"`, "b *b a-b\n"},
	{model.Bash, `x=abcdef; echo ${x:2} ${x:1:2} ${x: -2} ${x:1:-1} ${x:9}.`, "cdef bc ef bcde .\n"},
	{model.Bash, `a=(x 'y z'); a+=(w); a[5]=v; printf '<%s>' "${a[@]}" ${#a[@]} "${!a[*]}" "${a[1]}"`, "<x><y z><w><v><4><0 1 2 5><y z>"},
	{model.Bash, `declare -A m=([a-b]=1); k=c; m[$k]=2; echo ${m[a-b]} ${m[c]} ${m[d]:-none}`, "1 2 none\n"},
	{model.Bash, `echo {a,b}{1..2} {3..1} x{,y} {a} '{a,b}'`, "a1 a2 b1 b2 3 2 1 x xy {a} {a,b}\n"},
	{model.Bash, `echo {08..10} {a..e..2} {5..-5..5} {a,b{1,2}}c`, "08 09 10 a c e 5 0 -5 ac b1c b2c\n"},
	{model.Bash, `i=2; j=i; echo $((j*3+1)) $((i++)) $((++i)) $((i<<=1)) $((7/2)) $((2**5)) $((0x10)) $((2#11)) $((i>3&&0||5))`, "7 2 4 8 3 32 16 3 1\n"},
	{model.Bash, `echo $((1<2)) $((2<=2)) $((1>2)) $((2>=3)) $((1==1)) $((1!=1)) $((!0)) $((-i))`, "1 1 0 0 1 0 1 0\n"},
	{model.Bash, `touch b.x a.x .h.x c.y; mkdir d; : > d/e.x; echo *.x ?.[!x] */*.x *.z "*.x"`, "a.x b.x c.y d/e.x *.z *.x\n"},
	{model.Bash, `shopt -s nullglob; echo a *.z b`, "a b\n"},
	{model.Bash, "x=1; cat <<-E\n\ta $x \\$x \"q\"\n\tE\ncat <<'E'\n$x\nE", "a 1 $x \"q\"\n$x\n"},
	{model.Bash, `echo a > f; echo b >> f; echo c >&2; echo d > /dev/null; cat f; echo "$(<f)"`, "a\nb\na\nb\n"},
	{model.Bash, `printf 'a b  c\nd' | while read x y || [ -n "$x" ]; do echo "$x|$y"; done`, "a|b  c\nd|\n"},
	{model.Bash, `mapfile -t l <<< $'a\nb'; echo ${#l[@]} ${l[1]}`, "2 b\n"},
	{model.Bash, `for i in 1 2 3; do for j in a b; do [ $i = 2 ] && continue 2; [ $i = 3 ] && break 2; echo $i$j; done; done`, "1a\n1b\n"},
	{model.Bash, `for ((i = 0; i < 3; i++)); do printf $i; done; until ((i == 0)); do ((i--)); printf $i; done`, "012210"},
	{model.Bash, `f() { local x=in; g; return 3; }; g() { echo $x $#; }; x=out; f a; echo $? $x`, "in 0\n3 out\n"},
	{model.Bash, `f() { [ $1 = 0 ] && return; echo $1; f $(($1-1)); }; f 3`, "3\n2\n1\n"},
	{model.Bash, `x=1; (x=2; exit 4); echo $? $x; x=3 eval 'echo $x'; echo $x`, "4 1\n3\n1\n"},
	{model.Bash, `trap 'echo bye' EXIT; (echo sub); echo main; exit; echo never`, "sub\nmain\nbye\n"},
	{model.Bash, `case abc in a) echo 1;; a*) echo 2;;& z) echo 3;; *c) echo 4;& q) echo 5;; *) echo 6;; esac`, "2\n4\n5\n"},
	{model.Bash, `[[ ab == a? && ! ab == "a?" && 10 -gt 9 && b > a ]] && [ 1 -lt 2 -a \( x = y -o -z '' \) ] && echo yes`, "yes\n"},
	{model.Bash, `set -o pipefail; false | true; echo $?; ! true; echo $?`, "1\n1\n"},
	{model.Bash, `set -- -ab1 -c 2 rest; while getopts ab:c: o; do printf $o$OPTARG,; done; shift $((OPTIND-1)); echo $1`, "a,b1,c2,rest\n"},
	{model.Bash, `printf '%3s|%-3s|%03d|%x|%b|%%\n' a b 7 255 'x\ty'; echo -ne 'a\x41\0101'`, "  a|b  |007|ff|x\ty|%\naAA"},
	{model.Bash, `printf 'a "b c"\nd\n' | xargs -n2 printf '<%s>'; printf 'a b\nc\n' | xargs -I{} echo {}.`, "<a><b c><d>a b.\nc.\n"},
	{model.Bash, `mkdir -p a/b; touch a/b/x.pid a/y; find a -name b -prune -o -type f -print; find . -path '*/b/*' -exec echo {} +`, "a/y\n./a/b/x.pid\n"},
	{model.Bash, `mkdir d; echo 1 > d/f; cp -r d e; mv e/f e/g; ln -s g e/l; rm -r d; cat e/l; ls e; [ -e d/f ] || echo gone`, "1\ng\nl\ngone\n"},
	{model.Sh, `echo 'a\tb'; f() { local x=1; export y=2; }; f; sh -c 'echo "$x$y"'`, "a\tb\n2\n"},
	{model.Zsh, `x='a b'; a=(c d); printf '<%s>' $x ${=x} $(echo e f) $a[1] $a`, "<a b><a><b><e><f><c><c><d>"},
	{model.Zsh, `printf '<%s>' "${(@f)$(print -l 'a b' c)}" "${${(f)$(print -l 'a b' c)}[1]}" ${(f)$(print -l d e)}`, "<a b><c><a b><d e>"},
	{model.Zsh, `typeset -A m; m=(a 1); for k v in ${(kv)m} b; do print $k=$v; done; for k v (c 2) print $k$v; set -A l x y; print $l[2]`, "a=1\nb=\nc2\ny\n"},
	{model.Zsh, `echo a | read x; echo $x`, "a\n"},
	{model.Zsh, `x=abcdef; a=(one); print $x[2] $x[2,4] $x[-1] $#x $#a $a[1] $a[0].`, "b bcd f 6 1 one .\n"},
	{model.Zsh, `a=(1 2 3 4); print $a[2,3] $a[-1] ${a[2,-1]} ${a:1:2} $a[1+1] $#a; a+=5; a[1]=x; print -l "$a" $a[9]`, "2 3 4 2 3 4 2 3 2 4\nx 2 3 4 5\n"},
	{model.Zsh, `x=$'a b\nc'; printf '<%s>' ${(f)x} "${(@f)x}" ${(z)x} "${=x}" ${#${(f)x}} ${${(f)x}[2]} ${${=x}[2]} ${$(echo d e)[2]}`, "<a b><c><a b><c><a><b><;><c><a><b><c><2><c><b><e>"},
	{model.Zsh, `x=a,b; a=(c b c); n=x; print ${(s:,:)x} ${(j:-:)a} ${(U)x} ${(u)a} ${(o)a} ${(O)a} ${(P)n} ${${(s.,.)x}[1]} ${(f)"$(echo g)"}`, "a b c-b-c A,B c b b c c c c b a,b a g\n"},
	{model.Zsh, `a=(10 20 31); b=(20); print ${a:#20} / ${(M)a:#?0} / ${a:|b} / ${a:*b} / ${a/0/x} / ${${a[3]}%1}`, "10 31 / 10 20 / 10 31 / 20 / 1x 2x 31 / 3\n"},
	{model.Zsh, `f=/a/b/c.d; print ${f:h} ${f:t} ${f:t:r} ${f:e} ${f:h:h:u}`, "/a/b c.d c d /A\n"},
	{model.Zsh, `typeset -A m; m=(k 1 l 2); print $m[l] ${(ko)m}; echo a b | read -A w; print $w[2]; f() { print $argv[2] ${@[1]} $#; }; f x y`, "2 k l\nb\ny x 2\n"},
	{model.Zsh, `touch a.x b.y 12 .h.x; mkdir d.x; print *.x(N.) / *.z(N) / *(/) / *.(x|y) / <-> / *.x(D.:r) / a.x(N) c(N)`, "a.x / / d.x / a.x b.y d.x / 12 / .h a / a.x\n"},
	{model.Zsh, `cat *.z; print $?; noglob print *.z; x='*.z'; print $x $(print $x); setopt no_nomatch; print *.z`, "1\n*.z\n*.z *.z\n*.z\n"},
	{model.Zsh, `[[ ab = (ab|c) && 12 = <-> ]] && print -n yes; p='a*'; [[ ab = $~p ]] && print -r -- '\n'; false; print $status`, "yes\\n\n1\n"},
	{model.Zsh, `repeat 2 print -n a; n=2; repeat $n { print -n b }; repeat 1; do print -n c; done; print repeat 2 'repeat 3'`, "aabbcrepeat 2 repeat 3\n"},
	{model.Zsh, `for i (1 2) print -n $i; for i (3 4) { print -n $i }; for i (5); do print -n $i; done; for i in 6 7; print -n $i; print .`, "1234567.\n"},
	{model.Zsh, `for ((i = 0; i < 2; i++)) print -n $i; print $(for j (a b) print $j); for j ($(print c)) print $j && print d`, "01a b\nc\nd\n"},
	{model.Zsh, `foreach i (a b); print -n $i; print -n end; end; print .`, "aendbend.\n"},
	{model.Zsh, `if [[ a = b ]] { print 1 } elif (( 1 )) { print 2 } else { print 3 }; if (( 1 )) print 4; i=0; while (( i++ < 2 )) { print -n $i }`, "2\n4\n12"},
	{model.Zsh, `f() { { print a; return 3 } always { x=b }; print c }; f; print $? $x`, "a\n3 b\n"},
	{model.Zsh, `() { print $1 $# } a b; function { print c }; function { print $1 } d; print e`, "a 2\nc\nd\ne\n"},
	{model.Zsh, `a=(x y); s='p q'; emulate sh; printf '<%s>' ${a[1]} $s; integer n=1+2; nocorrect print $n`, "<y><p><q>3\n"},
}

func TestPrinting(t *testing.T) {
	for _, c := range printing {
		if got := printed(t, filepath.ToSlash(t.TempDir()), c.dialect, c.script); !got.Equal(engine.Text(c.want)) {
			t.Errorf("%s\ngot  %q\nwant %q", c.script, got.Alternatives(), c.want)
		}
	}
}

func TestPrintingWithRealShells(t *testing.T) {
	programs := map[model.Dialect]string{model.Bash: testenv.Need(t, "bash"), model.Sh: testenv.Need(t, "dash"), model.Zsh: testenv.Need(t, "zsh")}
	if exec.Command(programs[model.Bash], "-c", "declare -A m").Run() != nil {
		testenv.Unavailable(t, "bash is older than version 4")
	}
	for _, c := range printing {
		cmd := exec.Command(programs[c.dialect], "-c", c.script)
		cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}
		if got, _ := cmd.Output(); string(got) != c.want {
			t.Errorf("%s\ngot  %q\nwant %q", c.script, got, c.want)
		}
	}
}

func TestUndecidedBranchesKeepEveryAlternative(t *testing.T) {
	for script, want := range map[string][]string{
		`if opaque >&2; then x=a; else x=b; fi; printf $x$x`:                        {"aa", "bb"},
		`opaque >&2 && printf a; printf b`:                                          {"ab", "b"},
		`f() { opaque >&2 && { x=a; return; }; x=b; }; f; printf $x`:                {"a", "b"},
		`for i in a b; do opaque >&2 && break; done; printf $i`:                     {"a", "b"},
		`x=a; opaque >&2 || { x=b; printf early; exit; }; printf $x`:                {"a", "early"},
		`printf a > f; opaque >&2 && printf b > f; cat f`:                           {"a", "b"},
		`case $(opaque) in x) printf a;; y) printf b;; *) printf c;; esac`:          {"a", "b", "c"},
		`x=$(opaque); printf "${x:+set}"`:                                           {"", "set"},
		`mkdir d; printf a > f; printf b > d/f; opaque >&2 && cd d; cat f`:          {"a", "b"},
		`x=1; while opaque >&2; do x=2; done; printf $x`:                            {"1", "2"},
		`opaque >&2 && f() { printf a; } || f() { printf b; }; f; printf "|$((2))"`: {"a|2", "b|2"},
	} {
		got := printed(t, filepath.ToSlash(t.TempDir()), model.Bash, script).Alternatives()
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s\ngot  %q\nwant %q", script, got, want)
		}
	}
}
