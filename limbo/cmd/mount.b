# Makes a Styx server's files appear at a directory.
implement Mount;

include "common.m";
include "flags.m";

Mount: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "mount [-a|-b] [-c] [-p peer] address|file directory [tree]";

run()
{
	(flags, peer, tree) := (0, "", "");
	while ((letter := arg->opt()) != 0) {
		case letter {
		'p' => peer = arg->earg();
		'A' => ;	# Inferno's, for a server that doesn't use its authentication
		* => flags |= bindflag(letter);
		}
	}
	words := operands(2, 3);
	if (len words == 3)
		tree = hd tl tl words;
	if (sys->mount(connect(hd words, peer), nil, hd tl words, flags, tree) < 0)
		fail(sprint("cannot mount %s on %s: %r", hd words, hd tl words));
}

connect(address, peer: string): ref Sys->FD
{
	connection: Sys->Connection;
	if (str->splitl(address, "!").t1 != nil)
		connection = sys->dial(address, nil).t1;
	else
		connection.dfd = sys->open(address, Sys->ORDWR);
	if (connection.dfd == nil)
		fail(sprint("cannot reach %s: %r", address));
	if (peer != nil && (connection.dir == nil || readtext(connection.dir + "/peer") != peer))
		fail(sprint("%s doesn't have the key of %s", address, peer));
	return connection.dfd;
}
