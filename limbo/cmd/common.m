# What the commands share. Each declares its module and `Usage`, and defines `run`.

include "sys.m";
include "draw.m";
include "arg.m";
include "string.m";

sys: Sys;
	sprint: import sys;
arg: Arg;
str: String;
failed: int;

init(nil: ref Draw->Context, argv: list of string)
{
	(sys, arg, str) = (load Sys Sys->PATH, load Arg Arg->PATH, load String String->PATH);
	if (arg == nil || str == nil) {
		sys->fprint(sys->fildes(2), "%s: cannot load a library: %r\n", hd argv);
		raise "fail:load";
	}
	arg->init(argv);
	arg->setusage(Usage);
	run();
	if (failed)
		raise "fail:errors";
}

# The command goes on, and fails at its end.
complain(cause: string)
{
	sys->fprint(sys->fildes(2), "%s: %s\n", arg->progname(), cause);
	failed = 1;
}

fail(cause: string)
{
	complain(cause);
	raise "fail:errors";
}

# Takes the options, which have no values and must be among these letters. Returns those that were given.
options(letters: string): string
{
	for (given := ""; (letter := arg->opt()) != 0; given[len given] = letter)
		if (!str->in(letter, letters))
			arg->usage();
	return given;
}

# The words after the options. There must be at least `least`, and at most `most` unless that is -1.
operands(least, most: int): list of string
{
	words := arg->argv();
	if (len words < least || (most >= 0 && len words > most))
		arg->usage();
	return words;
}

# Without the newline at its end. Gives nil if it fails.
readtext(path: string): string
{
	(fd, buffer, size) := (sys->open(path, Sys->OREAD), array[1024] of byte, 0);
	while (fd != nil && (size += sys->readn(fd, buffer[size:], len buffer - size)) == len buffer) {
		larger := array[2 * size] of byte;
		larger[0:] = buffer;
		buffer = larger;
	}
	if (size <= 0)
		return nil;
	return string buffer[:size - (buffer[size - 1] == byte '\n')];
}

issame(a, b: Sys->Dir): int
{
	return a.qid.path == b.qid.path && a.dtype == b.dtype && a.dev == b.dev;
}

join(directory, name: string): string
{
	if (directory == nil || directory[len directory - 1] == '/')
		return directory + name;
	return directory + "/" + name;
}
