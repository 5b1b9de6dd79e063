implement Arg;

include "sys.m";
include "arg.m";

name, letters, usagetext: string;
words: list of string;

init(argv: list of string)
{
	(name, letters, words) = (nil, nil, nil);
	if (argv != nil)
		(name, words) = (hd argv, tl argv);
}

progname(): string
{
	return name;
}

opt(): int
{
	if (letters == nil) {
		if (words == nil || len hd words < 2 || (hd words)[0] != '-')
			return 0;
		(letters, words) = ((hd words)[1:], tl words);
		if (letters == "-") {
			letters = nil;
			return 0;
		}
	}
	letter := letters[0];
	letters = letters[1:];
	return letter;
}

arg(): string
{
	value := letters;
	letters = nil;
	if (value == nil && words != nil)
		(value, words) = (hd words, tl words);
	return value;
}

earg(): string
{
	if (letters == nil && words == nil)
		usage();
	return arg();
}

argv(): list of string
{
	return words;
}

setusage(text: string)
{
	usagetext = text;
}

usage()
{
	sys := load Sys Sys->PATH;
	if (usagetext != nil)
		sys->fprint(sys->fildes(2), "usage: %s\n", usagetext);
	raise "fail:usage";
}
