# Options on a command line: letters after a `-`, up to the first other word, or to `--`.

Arg: module {
	PATH: con "/dis/lib/arg.dis";

	init: fn(argv: list of string);
	progname: fn(): string;
	# The next option, or 0 when there are no more.
	opt: fn(): int;
	# Its value: the rest of its word, or else the next word. Without one, `arg` gives nil, and `earg` calls `usage`.
	arg, earg: fn(): string;
	# The words that are left.
	argv: fn(): list of string;

	setusage: fn(text: string);
	# Prints that text, and raises "fail:usage".
	usage: fn();
};
