implement String;

include "string.m";

Space: con " \t\r\n";

in(character: int, class: string): int
{
	negated := class != nil && class[0] == '^';
	for (i := negated; i < len class; i++) {
		(low, high) := (class[i], class[i]);
		if (i + 2 < len class && class[i + 1] == '-')
			high = class[i += 2];
		if (character >= low && character <= high)
			return !negated;
	}
	return negated;
}

# The first place from `i` on where being in the class is not `inside`.
span(text: string, i: int, class: string, inside: int): int
{
	while (i < len text && in(text[i], class) == inside)
		i++;
	return i;
}

take(text, class: string): string
{
	return text[:span(text, 0, class, 1)];
}

drop(text, class: string): string
{
	return text[span(text, 0, class, 1):];
}

splitl(text, class: string): (string, string)
{
	i := span(text, 0, class, 0);
	return (text[:i], text[i:]);
}

splitr(text, class: string): (string, string)
{
	for (i := len text; i > 0 && !in(text[i - 1], class); i--)
		;
	return (text[:i], text[i:]);
}

holdsat(text: string, at: int, part: string): int
{
	for (i := 0; i < len part && at + i < len text && text[at + i] == part[i]; i++)
		;
	return i == len part;
}

splitstrl(text, part: string): (string, string)
{
	for (i := 0; i < len text && !holdsat(text, i, part); i++)
		;
	return (text[:i], text[i:]);
}

splitstrr(text, part: string): (string, string)
{
	for (end := len text; end >= len part; end--)
		if (holdsat(text, end - len part, part))
			return (text[:end], text[end:]);
	return (nil, text);
}

prefix(start, text: string): int
{
	return holdsat(text, 0, start);
}

recase(text: string, from, onto: int): string
{
	for (i := 0; i < len text; i++)
		if (text[i] >= from && text[i] < from + 26)
			text[i] += onto - from;
	return text;
}

tolower(text: string): string
{
	return recase(text, 'A', 'a');
}

toupper(text: string): string
{
	return recase(text, 'a', 'A');
}

# 36 if there is none.
digitat(text: string, i: int): int
{
	if (i < len text) {
		case c := text[i] {
		'0' to '9' => return c - '0';
		'a' to 'z' => return c - 'a' + 10;
		'A' to 'Z' => return c - 'A' + 10;
		}
	}
	return 36;
}

# Gives the sign, the base, and where the digits start.
opening(text: string, base: int): (int, int, int)
{
	(sign, i) := (1, span(text, 0, Space, 1));
	if (i < len text && in(text[i], "-+"))
		sign -= 2 * (text[i++] == '-');
	if (base != 0)
		return (sign, base, i);
	end := span(text, i, "0-9", 1);
	own := int text[i:end];
	if (own >= 2 && own <= 36 && digitat(text, end + 1) < own && in(text[end], "rR"))
		return (sign, own, end + 1);
	return (sign, 10, i);
}

tobig(text: string, given: int): (big, string)
{
	(sign, base, i) := opening(text, given);
	if (base < 2 || base > 36 || digitat(text, i) >= base)
		return (big 0, text);
	for (value := big 0; digitat(text, i) < base; i++)
		value = value * big base + big digitat(text, i);
	return (big sign * value, text[i:]);
}

toint(text: string, base: int): (int, string)
{
	(value, rest) := tobig(text, base);
	return (int value, rest);
}

# Gives it, and where it ends.
exponentat(text: string, i: int): (int, int)
{
	digits := i + 1 + (i + 1 < len text && in(text[i + 1], "-+"));
	if (digitat(text, digits) >= 10 || !in(text[i], "eE"))
		return (0, i);
	return (int text[i + 1:], span(text, digits, "0-9", 1));
}

toreal(text: string, given: int): (real, string)
{
	(sign, base, start) := opening(text, given);
	for (names := list of {"infinity", "nan"}; names != nil; names = tl names)
		if (prefix(hd names, tolower(text[start:])))
			return (real sign * real hd names, text[start + len hd names:]);
	(value, point) := (0.0, -1);
	for (i := start; digitat(text, i) < base || (point < 0 && holdsat(text, i, ".")); i++) {
		if (text[i] == '.')
			point = i;
		else
			value = value * real base + real digitat(text, i);
	}
	if (base < 2 || base > 36 || i - start == (point >= 0))
		return (0.0, text);
	(exponent, end) := exponentat(text, i);
	if (base == 10)	# the machine's own conversion rounds correctly
		return (real sign * real text[start:end], text[end:]);
	if (point >= 0)
		exponent -= i - point - 1;
	return (real sign * value * real base ** exponent, text[end:]);
}

append(last: string, words: list of string): list of string
{
	if (words == nil)
		return last :: nil;
	return hd words :: append(last, tl words);
}

quote(word, class: string): string
{
	if (word != nil && span(word, 0, Space + "'", 0) == len word && span(word, 0, class, 0) == len word)
		return word;
	text := "'";
	for (i := 0; i < len word; i++) {
		text[len text] = word[i];
		if (word[i] == '\'')
			text += "'";
	}
	return text + "'";
}

quotedc(words: list of string, class: string): string
{
	text := "";
	for (; words != nil; words = tl words) {
		text += quote(hd words, class);
		if (tl words != nil)
			text += " ";
	}
	return text;
}

quoted(words: list of string): string
{
	return quotedc(words, nil);
}

unquoted(text: string): list of string
{
	return wordsfrom(text, span(text, 0, Space, 1));
}

wordsfrom(text: string, i: int): list of string
{
	if (i == len text)
		return nil;
	word := "";
	for (inquotes := 0; i < len text && (inquotes || !in(text[i], Space)); i++) {
		if (text[i] != '\'')
			word[len word] = text[i];
		else if (inquotes && holdsat(text, i, "''"))
			word[len word] = text[i++];
		else
			inquotes = !inquotes;
	}
	return word :: wordsfrom(text, span(text, i, Space, 1));
}
