# What the shell's words stand for. A variable is a list of words, kept quoted in a file of /env.

# In a pattern, these are the wildcards that were not quoted. Neither is a character that text may hold.
AnyRun, AnyOne: con 16rfdd0 + iota;

get(name: string): list of string
{
	if (str->drop(name, "0-9") != nil || int name == 0)
		return str->unquoted(readtext("/env/" + name));
	values := get("*");
	for (i := int name; i > 1 && values != nil; i--)
		values = tl values;
	if (values == nil)
		return nil;
	return hd values :: nil;
}

set(name: string, values: list of string)
{
	sys->fprint(sys->create("/env/" + name, Sys->OWRITE, 8r666), "%s", str->quoted(values));
}

concatenate(first, rest: list of string): list of string
{
	if (first == nil)
		return rest;
	return hd first :: concatenate(tl first, rest);
}

expandall(words: list of Word): list of string
{
	if (words == nil)
		return nil;
	return concatenate(expand(hd words), expandall(tl words));
}

# A variable alone gives all of its words; within a word, they are joined by spaces.
expand(word: Word): list of string
{
	if (tl word == nil && (hd word).t0 == Variable)
		return get((hd word).t1);
	(text, pattern) := ("", "");
	for (; word != nil; word = tl word) {
		(kind, piece) := hd word;
		if (kind == Variable)
			piece = spaced(get(piece));
		text += piece;
		for (i := 0; kind == Plain && i < len piece; i++)
			if (piece[i] == '*' || piece[i] == '?')
				piece[i] = AnyRun + (piece[i] == '?');
		pattern += piece;
	}
	if (pattern != text && (paths := glob(str->take(pattern, "/"), sys->tokenize(pattern, "/").t1)) != nil)
		return paths;
	return text :: nil;
}

spaced(values: list of string): string
{
	if (values == nil)
		return nil;
	if (tl values == nil)
		return hd values;
	return hd values + " " + spaced(tl values);
}

glob(path: string, patterns: list of string): list of string
{
	if (patterns == nil && sys->stat(path).t0 < 0)
		return nil;
	if (patterns == nil)
		return path :: nil;
	if (str->splitl(hd patterns, sprint("%c%c", AnyRun, AnyOne)).t1 == nil)
		return glob(join(path, hd patterns), tl patterns);
	all := entries(join(path, ".")).t1;
	paths: list of string;
	for (i := len all - 1; i >= 0; i--)
		if (matches(hd patterns, all[i].name) && (all[i].name[0] != '.' || (hd patterns)[0] == '.'))
			paths = concatenate(glob(join(path, all[i].name), tl patterns), paths);
	return paths;
}

# After a mismatch, the last run takes one more character.
matches(pattern, name: string): int
{
	(p, n, afterrun, runend) := (0, 0, -1, 0);
	while (n < len name) {
		if (p < len pattern && pattern[p] == AnyRun)
			(afterrun, runend) = (++p, n);
		else if (p < len pattern && (pattern[p] == AnyOne || pattern[p] == name[n]))
			(p, n) = (p + 1, n + 1);
		else if (afterrun >= 0)
			(p, n) = (afterrun, ++runend);
		else
			return 0;
	}
	while (p < len pattern && pattern[p] == AnyRun)
		p++;
	return p == len pattern;
}
