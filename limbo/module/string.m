# Strings. A class is a set of characters, such as "a-z_", or "^0-9" for all others.

String: module {
	PATH: con "/dis/lib/string.dis";

	in: fn(character: int, class: string): int;
	# The longest start that is in the class, and what follows it.
	take, drop: fn(text, class: string): string;
	# These cut before the first match, or after the last. With none, the text is all on that side: left, or right.
	splitl, splitr: fn(text, class: string): (string, string);
	splitstrl, splitstrr: fn(text, part: string): (string, string);
	prefix: fn(start, text: string): int;
	# Of ASCII's letters.
	tolower, toupper: fn(text: string): string;

	# A number, after any space, and the rest. With a base of 0, the text may give its own, as in 16rff.
	toint: fn(text: string, base: int): (int, string);
	tobig: fn(text: string, base: int): (big, string);
	toreal: fn(text: string, base: int): (real, string);

	append: fn(last: string, words: list of string): list of string;
	# Words as the shell reads them. `quotedc` also quotes those with a character of the class.
	quoted: fn(words: list of string): string;
	quotedc: fn(words: list of string, class: string): string;
	unquoted: fn(text: string): list of string;
};
