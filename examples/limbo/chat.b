# A chat room, served as files. Reading `messages` waits for what is said; writing to `say` says it.
#
#	ferry dis chat.b 'tcp!127.0.0.1!5641'
#	ferry dis sh -c 'mount tcp!127.0.0.1!5641 /n/remote; cat /n/remote/messages'
#	ferry dis sh -c 'mount tcp!127.0.0.1!5641 /n/remote; echo hello > /n/remote/say'
implement Chat;

include "sys.m";
include "draw.m";
include "command.m";
include "fileserver.m";

Chat: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Remembered: con 100;

Reader: adt {
	fid: int;
	next, part: int;	# the message that it has reached, and how much of that it has had
	waiting: ref Request.Read;
};

sys: Sys;
fileserver: Fileserver;
	Request, Server: import fileserver;

history := array[Remembered] of array of byte;
said := 0;
readers: list of ref Reader;

init(nil: ref Draw->Context, argv: list of string)
{
	(sys, fileserver) = (load Sys Sys->PATH, load Fileserver Fileserver->PATH);
	if (len argv != 2) {
		sys->fprint(sys->fildes(2), "usage: chat address\n");
		raise "fail:usage";
	}
	server := fileserver->serve("/chan");
	server.add("messages", 8r444);
	server.add("say", 8r222);
	spawn room(server);
	(load Command "/dis/export.dis")->init(nil, list of {"export", "-vw", hd tl argv, "/chan"});
}

room(server: ref Server)
{
	for (;;) {
		pick r := <-server.requests {
		Read =>
			reader := leave(r.fid);
			if (reader.waiting != nil)
				reader.waiting.refuse("another read took its place");
			reader.waiting = r;
			readers = reader :: readers;
			deliver(reader);
		Write =>
			if (len r.data > 0)
				history[said++ % Remembered] = r.data;
			r.answer(nil);
			for (l := readers; l != nil; l = tl l)
				deliver(hd l);
		Close =>
			leave(r.fid);
		}
	}
}

# Takes the reader out of the list, or makes a new one.
leave(fid: int): ref Reader
{
	(found, all) := (ref Reader(fid, 0, 0, nil), readers);
	for (readers = nil; all != nil; all = tl all) {
		if ((hd all).fid == fid)
			found = hd all;
		else
			readers = hd all :: readers;
	}
	return found;
}

deliver(reader: ref Reader)
{
	if (reader.waiting == nil || reader.next == said)
		return;
	if (reader.next < said - Remembered)
		(reader.next, reader.part) = (said - Remembered, 0);
	rest := history[reader.next % Remembered][reader.part:];
	reader.waiting.answer(rest);
	reader.part += reader.waiting.count;
	if (reader.waiting.count >= len rest)
		(reader.next, reader.part) = (reader.next + 1, 0);
	reader.waiting = nil;
}
