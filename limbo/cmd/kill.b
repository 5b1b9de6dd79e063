# Ends threads, or with -g their whole groups.
implement Kill;

include "common.m";

Kill: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "kill [-g] thread...";

run()
{
	command := "kill";
	if (options("g") != nil)
		command = "killgrp";
	for (threads := operands(1, -1); threads != nil; threads = tl threads)
		if ((fd := sys->open("/prog/" + hd threads + "/ctl", Sys->OWRITE)) == nil || sys->fprint(fd, "%s", command) < 0)
			complain(sprint("cannot kill %s: %r", hd threads));
}
