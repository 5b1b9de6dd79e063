# What the shell runs. Include draw.m first.

Command: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};
