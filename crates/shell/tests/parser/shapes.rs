//! Accepted syntax and its trees, in the notation of [`Outline`]. Bash must accept every case too.

use gatepost_shell::{CommandKind, Span, parse, parse_expansions};

use crate::support::bash;
use crate::support::outline::Outline;

fn check(cases: &[(&str, &str)]) {
    for (text, shape) in cases {
        let parsed = parse(text);
        assert_eq!(
            (Outline::new(text).list(&parsed.list).as_str(), parsed.error),
            (*shape, None),
            "{text:?}"
        );
        assert!(bash::accepts(text), "bash rejects {text:?}");
    }
}

#[test]
fn lists_and_pipelines() {
    check(&[
        ("", ""),
        (" # only a comment\n", ""),
        ("a b; c\nd;", "<a b>; <c>; <d>"),
        ("a && b ||\n c & d", "<a>& && <b>& || <c>&; <d>"),
        ("! a | b |& c", "!<a> | <b> | <c>"),
        ("! ! time -p -- a", "<a>"),
        ("a | time b", "<a> | <time b>"),
        ("!; time", "!; "),
        ("!(a)", "!subshell(<a>)"),
        ("a#b #c \\\nd", "<a#b>; <d>"),
        ("a\r\nb \r#c", "<a\r>; <b \r#c>"),
        ("a if { } done", "<a if { } done>"),
        ("'if' a; x=1 if", "<'if' a>; <x:=1 if>"),
    ]);
}

#[test]
fn quoting() {
    check(&[
        (r#"a'b'"c"\d e"#, "<a+'bcd' e>"),
        (r#""" '' "$x""#, "<'' '' \"${x}>"),
        (r#""\a\$\`\"\\""#, r#"<'\a$`"\'>"#),
        (r#"a$ "$" "a$'b'""#, "<a$ '$' 'a$'b''>"),
        (r"$'\x41\101\u00e9\t\'\q\cJ'", "<'AAé\t'\\q\n'>"),
        (r"$'r\0x'm", "<'r'+m>"),
        (r#"$"a $b""#, "<'a '+\"${b}>"),
        (r"\é a\", r"<'é' a+'\'>"),
        ("{a,b} $f{,.bak} ~/*", "<{a,b} ${f}+{,.bak} ~/*>"),
    ]);
}

#[test]
fn line_continuations() {
    check(&[
        ("a\\\nb \\\n c", "<a+b c>"),
        ("a &\\\n& b |\\\n| c >\\\n> f", "<a> && <b> || <c> Append(f)"),
        ("i\\\nf a; th\\\nen b; fi\\\n", "if(<a>, <b>) else()"),
        ("$\\\n(a) \"$\\\n(b)\" <\\\n(c)", "<run(<a>) \"run(<b>) from(<c>)>"),
        ("$\\\n{\\\nx:\\\n-y} $\\\nz", "<${x default y} ${z}>"),
        ("'a\\\nb' \"a\\\nb\" `a\\\nb`", "<'a\\\nb' 'ab' `ab`>"),
        ("x\\\n=1 a 1\\\n2\\\n>f", "<x:=1 a> 12:Write(f)"),
    ]);
}

#[test]
fn substitutions() {
    check(&[
        ("$(a \"$(b)\") $() x<(c)y >(d)", "<run(<a \"run(<b>)>) run() x+from(<c>)+y to(<d>)>"),
        ("$(case a in a) b;; esac)", "<run(case(a, a: <b>))>"),
        ("$(a # )\n)", "<run(<a>)>"),
        (r#"`a \`b\` \$c \"d\"` "`\"e\"`""#, r#"<`a `b` $c \"d\"` "`"e"`>"#),
        ("$((a) | (b)) $((c); d)", "<run(subshell(<a>) | subshell(<b>)) run(subshell(<c>); <d>)>"),
        ("((a) && b)", "subshell(subshell(<a>) && <b>)"),
        ("$((1 << (2))) $[x[1]]", "<sum('1 << (2)') sum('x[1]')>"),
    ]);
}

#[test]
fn parameters() {
    check(&[
        ("$a1 $12 $$ $@ ${12}", "<${a1} ${1}+2 ${$} ${@} ${12}>"),
        ("${#} ${##} ${#a} ${#:-1}", "<${#} ${length #} ${length a} ${# default 1}>"),
        ("${!} ${!a} ${!a*} ${!a[@]}", "<${!} ${indirect a} ${indirect a names} ${indirect a['@']}>"),
        ("${a=b c} ${a:?} ${a:+'}'}", "<${a assign b c} ${a require } ${a alternative '}'}>"),
        ("${a:-{b}}", "<${a default {b}+}>"),
        ("\"${a##*/}\" ${a%'*'}", "<\"${a trim## */} ${a trim% '*'}>"),
        ("${a//\\//$b} ${a^^}", "<${a rewrite '/' ${b}} ${a rewrite }>"),
        ("${a: -1:$n} ${a@P}", "<${a slice ' -1' \"${n}} ${a transform P}>"),
        ("\"${a:-\"b c\"}\" \"${a//$'\\n'/ }\"", "<\"${a default 'b c'} \"${a rewrite '\n'  }>"),
        ("${a:-<(b)} \"${a#<(b)}\"", "<${a default from(<b>)} \"${a trim# from(<b>)}>"),
    ]);
}

#[test]
fn single_quotes_protect_only_where_bash_lets_them() {
    check(&[
        ("${x:-'$(a)'}", "<${x default '$(a)'}>"),
        ("\"${x:-'$(a)'}\"", "<\"${x default '''+\"run(<a>)+'''}>"),
        ("(('$(a)'))", "arithmetic('''+\"run(<a>)+''')"),
        ("x['`a`']=1", "<x['''+\"`a`+''']:=1>"),
        ("${x:'$(a)'}", "<${x slice '''+\"run(<a>)+'''}>"),
        ("a <<E\n'$(b)'\nE", "<a> Heredoc('''+\"run(<b>)+''\n')"),
    ]);
}

#[test]
fn assignments() {
    check(&[
        ("a=1 b+= c d=2", "<a:=1 b+:= c d=2>"),
        ("a[i j]=x", "<a['i j']:=x>"),
        ("r[m] a[i j]=x", "<r[m] a[i j]=x>"),
        ("a=(b # c\n [1 + 1]=$(d) [xy]*)", "<a:=array(b ['1 + 1']run(<d>) [xy]*)>"),
        ("declare -a a=(b) c+=()", "<declare -a a=+array(b) c+=+array()>"),
        ("a=1 >f b=2 c", "<a:=1 b:=2 c> Write(f)"),
        ("'a'=1 1a=2", "<'a'+=1 1a=2>"),
    ]);
}

#[test]
fn redirections() {
    check(&[
        ("<a >b >|c &>d", "<> Read(a) Write(b) Write(c) Write(d)"),
        (">>a &>>b <>c <<<d", "<> Append(a) Append(b) ReadWrite(c) HereString(d)"),
        ("a 2>&1>f 3<&-", "<a> 2:DuplicateOutput(1) Write(f) 3:DuplicateInput(-)"),
        (">&-a b", "<a b> DuplicateOutput(-)"),
        ("a {fd}>f {x[1]}<g {1}>h", "<a {1}> fd:Write(f) x[1]:Read(g) Write(h)"),
        ("a2>f 2&>g 9999999999>h", "<a2 2 9999999999> Write(f) Write(g) Write(h)"),
        ("a 2<(b) < <(c)", "<a 2+from(<b>)> Read(from(<c>))"),
        ("{ a; } >f 2>&1", "group(<a>) Write(f) 2:DuplicateOutput(1)"),
    ]);
}

#[test]
fn heredocs() {
    check(&[
        ("a <<'E'\n$(b)\\\nE\nc", "<a> Heredoc('$(b)\\\n'); <c>"),
        ("a <<E\n\\$x \\\" $y\nE", "<a> Heredoc('$x \\\" '+\"${y}+'\n')"),
        ("a <<A | b <<\\B; c\n1\nA\n2\nB\nd", "<a> Heredoc('1\n') | <b> Heredoc('2\n'); <c>; <d>"),
        ("a <<-E <<-'F'\n\t1\\\n\t2\n\tE\n\t3\n\tF", "<a> Heredoc('1\t2\n') Heredoc('3\n')"),
        ("a <<EF\n$\\\n(b)\nE\\\nF\nc", "<a> Heredoc(\"run(<b>)+'\n'); <c>"),
        ("a <<E\nx\\\nE\ny\\\\\nE\nb", "<a> Heredoc('xE\ny\\\n'); <b>"),
        ("a <<E\\\nF\n$x\nEF", "<a> Heredoc(\"${x}+'\n')"),
        ("a <<$x\n E\n$x\nb", "<a> Heredoc(' E\n'); <b>"),
        ("a <<''\n1\n\nb", "<a> Heredoc('1\n'); <b>"),
        ("a <<E\r\nE\nE\r\nb", "<a> Heredoc('E\n'); <b>"),
        ("a <<E\nno end", "<a> Heredoc('no end\n')"),
        ("a <<E", "<a> Heredoc()"),
        ("a \"$(b <<'E'\n')\nE\n)\"", "<a \"run(<b> Heredoc('')\n'))>"),
        ("a $(b <<E\n1\nE); c", "<a run(<b> Heredoc('1\n'))>; <c>"),
        ("a <<E $(b\n)\n$(c <<F\n1\nF\n)\nE", "<a run(<b>)> Heredoc(\"run(<c> Heredoc('1\n'))+'\n')"),
    ]);
}

#[test]
fn compounds() {
    check(&[
        ("if a; then b; elif c\nthen d; else e; fi", "if(<a>, <b>) if(<c>, <d>) else(<e>)"),
        (
            "while (a) do { b; } done; until a; do b; done",
            "while(subshell(<a>), group(<b>)); until(<a>, <b>)",
        ),
        ("for x in a do; do b; done", "for(x in a do, <b>)"),
        ("for x do a; done; for x\nin; { a; }", "for(x, <a>); for(x in , <a>)"),
        ("select x in a; do b; done", "select(x in a, <b>)"),
        ("for ((i=0; i<$n; i++)) do a; done", "for('i=0; i<'+\"${n}+'; i++', <a>)"),
        ("case a in (b|esac) c;& d) ;;& e) ;; f) g\nesac", "case(a, b esac: <c> on, d:  on, e: , f: <g>)"),
        ("f() { a; } >g", "function(f, group(<a>) Write(g))"),
        ("function a-b\n{ c; }; function f (a)", "function(a-b, group(<c>)); function(f, subshell(<a>))"),
        (
            "coproc a b; coproc n { a; }; coproc (a)",
            "coproc(-, <a b>); coproc(n, group(<a>)); coproc(-, subshell(<a>))",
        ),
    ]);
}

#[test]
fn conditionals() {
    check(&[
        ("[[ ! -f a &&\n ( b || c<d ) ]]", "test-f(a) test(b) test<(c d)"),
        ("[[ $a -eq 1 ]]", "test-eq(${a} 1)"),
        ("[[ a == !(b|c d)* ]]", "test==(a !(b|c d)*)"),
        ("[[ a =~ ^(b ]] $(c))|d$ ]]", "test=~(a ^(b ]] +run(<c>)+)|d$)"),
    ]);
}

#[test]
fn spans_cover_redirections_and_heredoc_bodies_apart() {
    let text = " é 2>f <<E \nbody\nE\nb";
    let spelled = |span: Span| &text[span.start..span.end];
    let parsed = parse(text);
    let command = &parsed.list[0].commands[0];
    let CommandKind::Simple { words, .. } = &command.kind else { panic!("{command:?}") };
    let [file, heredoc] = command.redirects.as_slice() else { panic!("{command:?}") };
    let spans = [command.span, words[0].span, file.span, heredoc.span, heredoc.target.span];
    assert_eq!(spans.map(spelled), ["é 2>f <<E", "é", "2>f", "<<E", "body\nE"]);
}

#[test]
fn a_value_is_read_like_a_heredoc() {
    let text = "a['$(b <<E\n1\nE\n)'] \\$c \"";
    let word = parse_expansions(text).unwrap();
    assert_eq!(Outline::new(text).word(&word), "'a[''+\"run(<b> Heredoc('1\n'))+''] $c \"'");
    assert_eq!(parse_expansions("a[$(b]").unwrap_err().to_string(), "unclosed substitution");
}
