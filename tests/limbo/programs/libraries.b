include "harness.m";
include "arg.m";
include "bufio.m";
include "string.m";

bufio: Bufio;
	Iobuf: import bufio;
str: String;

pair(p: (string, string)): string
{
	return p.t0 + "|" + p.t1;
}

strings()
{
	str = load String String->PATH;
	holds(str->in('c', "a-d") && !str->in('c', "^a-d") && str->in('-', "-a") && str->in('-', "a-") && !str->in('a', nil));
	same(str->take("12ab", "0-9") + "|" + str->drop("12ab", "0-9"), "12|ab");
	same(pair(str->splitl("a/b/c", "/")) + pair(str->splitr("a/b/c", "/")), "a|/b/ca/b/|c");
	same(pair(str->splitl("a", "/")) + pair(str->splitr("a", "/")), "a||a");
	same(pair(str->splitstrl("a::b::c", "::")) + pair(str->splitstrr("a::b::c", "::")), "a|::b::ca::b::|c");
	same(str->toupper("az{é") + str->tolower("AZ["), "AZ{éaz[");
	holds(str->prefix("ab", "abc") && !str->prefix("abcd", "abc"));
	holds(str->toint(" -16rFFz", 0).t0 == -255 && str->toint("19", 8).t1 == "9" && str->toint("x", 10).t1 == "x");
	holds(str->tobig("10000000000", 10).t0 == big 10000000000);
	holds(str->toreal(" -1.5e2x", 10).t0 == -150.0 && str->toreal("1e", 10).t1 == "e" && str->toreal("2r1.1e1", 0).t0 == 3.0);
	holds(str->toreal("Infinity", 10).t0 > 1e308 && str->toreal(".", 10).t1 == ".");
	same(str->quoted(str->append("", str->unquoted(" a 'b c'd 'it''s'"))), "a 'b cd' 'it''s' ''");
	same(str->quotedc("a*" :: nil, "*"), "'a*'");
}

arguments()
{
	arg := load Arg Arg->PATH;
	arg->init(list of {"name", "-ab", "-cvalue", "-c", "-d", "--", "-e"});
	for (seen := arg->progname(); (letter := arg->opt()) != 0;)
		if ((seen[len seen] = letter) == 'c')
			seen += "=" + arg->earg();
	same(seen + " " + hd arg->argv(), "nameabc=valuec=-d -e");
}

buffers()
{
	bufio = load Bufio Bufio->PATH;
	b := bufio->create("text", Bufio->ORDWR, 8r666);
	for (i := 0; i < 10000; i++)
		b.putc('€');
	holds(b.puts("\nlast") == 5 && b.offset() == big 30005 && b.seek(big 0, Bufio->SEEKSTART) == big 0);
	for (i = 0; b.getc() == '€' && b.ungetc() > 0 && b.getc() == '€'; i++)
		;
	holds(i == 10000 && b.getb() == 'l' && b.putb(byte 'o') == 0 && b.seek(big -5, Bufio->SEEKEND) == big 30000);
	same(b.gets('\n') + "|" + b.gett("xs") + "|" + b.gets('\n') + "|" + b.gets('\n'), "\n|los|t|");
	b.close();
	b = bufio->open("text", Bufio->OREAD);
	holds(b.read(array[40000] of byte, 40000) == 30005 && b.getc() == Bufio->EOF && b.putc('x') == Bufio->ERROR);
	b = bufio->aopen(array[] of {byte 'a', byte 16re2});
	holds(b.getc() == 'a' && b.getc() == Sys->UTFerror && b.getc() == Bufio->EOF && bufio->open("absent", 0) == nil);
}

run()
{
	strings();
	arguments();
	buffers();
}
