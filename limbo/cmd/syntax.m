# The shell's parser. It reads only the lines that a command needs, and raises "syntax: ..." for a mistake.

# A word is pieces side by side.
Plain, Quoted, Variable: con iota;
Word: type list of (int, string);

Redirection: adt {
	fd: int;
	how: string;	# "<", ">" or ">>"; or "=", to be a copy of `other`
	other: int;
	target: Word;
};

Node: adt {
	pick {
	Simple =>
		words: list of Word;
	Assignment =>
		name: string;
		words: list of Word;
	Redirected =>
		redirection: Redirection;
		body: cyclic ref Node;
	Pair =>
		operator: string;	# ";", "&", "&&", "||" or "|"; the first two may have no right side
		left, right: cyclic ref Node;
	}
};

Special: con " \t\r\n;&|<>{}";
Name: con "a-zA-Z0-9_";

Parser: adt {
	input: ref Iobuf;
	prompts: int;
	text: string;	# the command's lines so far
	at: int;
	depth: int;	# of braces
};

# Adds a line to the text, unless the input has ended.
readline(p: ref Parser): int
{
	if (p.prompts)
		sys->fprint(sys->fildes(2), "%c ", "%>"[p.text != nil]);
	line := p.input.gets('\n');
	if (len line >= 2 && line[len line - 2:] == "\r\n")
		line = line[:len line - 2] + "\n";
	p.text += line;
	return line != nil;
}

parse(p: ref Parser): ref Node
{
	node := sequence(p);
	if (p.at < len p.text)
		raise "syntax: unexpected " + p.text[p.at:p.at + 1];
	return node;
}

# Passes over space and comments, and gives the next character, or 0 at the end.
peek(p: ref Parser): int
{
	while (p.at < len p.text && str->in(p.text[p.at], " \t\r\ufeff"))
		p.at++;
	if (p.at < len p.text && p.text[p.at] == '#')
		scan(p, "^\n");
	if (p.at == len p.text)
		return 0;
	return p.text[p.at];
}

# Takes the text if it is just here.
takes(p: ref Parser, text: string): int
{
	found := p.at + len text <= len p.text && p.text[p.at:p.at + len text] == text;
	p.at += found * len text;
	return found;
}

accepts(p: ref Parser, text: string): int
{
	return peek(p) != 0 && takes(p, text);
}

scan(p: ref Parser, class: string): string
{
	for (start := p.at; p.at < len p.text && str->in(p.text[p.at], class); p.at++)
		;
	return p.text[start:p.at];
}

# sequence: { choice ( ";" | "&" | newline ) }
sequence(p: ref Parser): ref Node
{
	while (accepts(p, "\n") || accepts(p, ";") || (peek(p) == 0 && p.depth > 0 && readline(p)))
		;
	if (peek(p) == 0 || peek(p) == '}')
		return nil;
	first := choice(p);
	if (accepts(p, "&"))
		return ref Node.Pair("&", first, sequence(p));
	if (peek(p) == ';' || peek(p) == '\n')
		return ref Node.Pair(";", first, sequence(p));
	return first;
}

# choice: pipeline { ( "&&" | "||" ) pipeline }
choice(p: ref Parser): ref Node
{
	node := pipeline(p);
	while (accepts(p, "&&") || accepts(p, "||"))
		node = ref Node.Pair(p.text[p.at - 2:p.at], node, pipeline(p));
	return node;
}

# pipeline: command [ "|" pipeline ]
pipeline(p: ref Parser): ref Node
{
	node := command(p);
	if (accepts(p, "||"))
		p.at -= 2;
	else if (accepts(p, "|"))
		return ref Node.Pair("|", node, pipeline(p));
	return node;
}

# command: name "=" { word } | "{" sequence "}" { redirection } | ( word | redirection ) { word | redirection }
command(p: ref Parser): ref Node
{
	while (accepts(p, "\n") || (peek(p) == 0 && readline(p)))
		;
	start := p.at;
	if ((name := scan(p, Name)) != nil && takes(p, "="))
		return ref Node.Assignment(name, words(p, nil));
	p.at = start;
	(node, redirections) := (ref Node.Simple(nil), ref Redirections(nil));
	if (accepts(p, "{")) {
		p.depth++;
		block := ref Node.Pair(";", sequence(p), nil);
		p.depth--;
		expect(p, accepts(p, "}"), "}");
		expect(p, words(p, redirections) == nil, "nothing but redirections after }");
		return redirected(block, redirections.reversed);
	}
	node.words = words(p, redirections);
	expect(p, p.at > start && (node.words != nil || redirections.reversed != nil), "a command");
	return redirected(node, redirections.reversed);
}

expect(p: ref Parser, isthere: int, what: string)
{
	if (!isthere && peek(p) == 0)
		raise "syntax: the input ends within a command";
	if (!isthere)
		raise "syntax: expected " + what;
}

Redirections: adt {
	reversed: list of Redirection;
};

redirected(node: ref Node, reversed: list of Redirection): ref Node
{
	for (; reversed != nil; reversed = tl reversed)
		node = ref Node.Redirected(hd reversed, node);
	return node;
}

words(p: ref Parser, redirections: ref Redirections): list of Word
{
	while (redirections != nil && (peek(p) == '<' || peek(p) == '>'))
		redirections.reversed = redirection(p) :: redirections.reversed;
	if (peek(p) == 0 || (first := word(p)) == nil)
		return nil;
	return first :: words(p, redirections);
}

# redirection: ( "<" | ">" | ">>" ) [ "[" number "]" ] word | ">[" number "=" number "]"
redirection(p: ref Parser): Redirection
{
	how := scan(p, "<>");
	expect(p, how == "<" || how == ">" || how == ">>", "<, > or >>");
	r := Redirection(how != "<", how, 0, nil);
	if (takes(p, "[")) {
		r.fd = int scan(p, "0-9");
		if (takes(p, "="))
			(r.how, r.other) = ("=", int scan(p, "0-9"));
		expect(p, takes(p, "]") && r.fd <= 2, "[0], [1] or [2]");
	}
	expect(p, r.how == "=" || (peek(p) != 0 && (r.target = word(p)) != nil), "a file's name");
	return r;
}

# The text up to the next quote, on whichever line.
quoted(p: ref Parser): string
{
	for (text := scan(p, "^'"); p.at == len p.text && readline(p);)
		text += scan(p, "^'");
	return text;
}

# word: { plain text | "'" any text, with '' for a quote "'" | "$" name | "$*" }
word(p: ref Parser): Word
{
	if (takes(p, "$*"))
		return (Variable, "*") :: word(p);
	if (takes(p, "$")) {
		expect(p, (name := scan(p, Name)) != nil, "a name after $");
		return (Variable, name) :: word(p);
	}
	if (takes(p, "'")) {
		for (text := quoted(p); takes(p, "''"); text += "'" + quoted(p))
			;
		expect(p, takes(p, "'"), "'");
		return (Quoted, text) :: word(p);
	}
	if ((plain := scan(p, "^$'" + Special)) == nil)
		return nil;
	return (Plain, plain) :: word(p);
}
