include "harness.m";
include "fileserver.m";

fileserver: Fileserver;
	Request, Server: import fileserver;

get(fd: ref Sys->FD): string
{
	if ((count := sys->read(fd, buffer := array[100] of byte, 100)) < 0)
		return sprint("%r");
	return string buffer[:count];
}

getinto(path: string, result: chan of string)
{
	result <-= get(sys->open(path, Sys->OREAD));
}

channels()
{
	file := sys->file2chan("/chan", "f");
	holds(file != nil && sys->file2chan("/chan", "f") == nil && sys->file2chan("/chan", "a/b") == nil);
	spawn getinto("/chan/f", result := chan of string);
	(offset, count, fid, reply) := <-file.read;
	holds(offset == 0 && count == 100);
	reply <-= (array[200] of {* => byte 'x'}, nil);
	holds(len <-result == 100);
	(nil, nil, closed, none) := <-file.write;
	holds(closed == fid && none == nil && (<-file.read).t3 == nil);

	# When the server goes, so does its file, and its clients get errors.
	spawn getinto("/chan/f", result);
	<-file.read;
	file = nil;
	same(<-result, "i/o on hungup channel");
	holds(sys->stat("/chan/f").t0 < 0);
}

# Answers the reads of `late` once there are this many, the last first.
serve(server: ref Server, count: int)
{
	waiting: list of ref Request;
	for (;;) {
		pick r := <-server.requests {
		Read =>
			if (r.path != "late")
				r.answerpart("text of " + r.path);
			else if (len (waiting = r :: waiting) == count)
				for (; waiting != nil; waiting = tl waiting)
					(hd waiting).answerpart(string len waiting);
		Write =>
			r.refuse("not " + string r.data);
		}
	}
}

exported()
{
	fileserver = load Fileserver Fileserver->PATH;
	server := fileserver->serve("/n/local");
	holds(server.add("a/b/c", 8r666) == 0 && server.add("late", 8r444) == 0 && server.add("late", 8r444) < 0);
	spawn serve(server, 50);
	sys->pipe(ends := array[2] of ref Sys->FD);
	holds(sys->export(ends[0], "/n/local", Sys->EXPASYNC) == 0);
	(size, version) := sys->fversion(ends[1], 1000, nil);
	same(sprint("%d %s %d %r", size, version, sys->fauth(ends[1], nil) == nil), "1000 9P2000 1 authentication not required");
	holds(sys->mount(ends[1], nil, "/n/remote", Sys->MREPL, nil) >= 0 && sys->mount(ends[1], nil, "/chan", Sys->MREPL, nil) >= 0);

	fd := sys->open("/n/remote/a/b/c", Sys->ORDWR);
	same(get(fd) + "|" + get(fd), "text of a/b/c|");
	holds(sys->fprint(fd, "this") < 0 && sprint("%r") == "not this" && sys->iounit(fd) == 976);
	holds(sys->open("/chan/late", Sys->OWRITE) == nil);

	result := chan of string;
	for (i := 0; i < 50; i++)
		spawn getinto("/chan/late", result);
	for (sum := 0; i > 0; i--)
		sum += int <-result;
	holds(sum == 50 * 51 / 2);
	server.stop();
	same(get(fd), "i/o on hungup channel");
}

port(connection: Sys->Connection): string
{
	return string int hd tl sys->tokenize(get(sys->open(connection.dir + "/local", Sys->OREAD)), "!").t1;
}

streams()
{
	listener := sys->announce("tcp!127.0.0.1!0").t1;
	(status, near) := sys->dial(address := "tcp!localhost!" + port(listener), nil);
	far := sys->listen(listener).t1;
	far.dfd = sys->open(far.dir + "/data", Sys->ORDWR);
	holds(status == 0 && sys->fprint(near.dfd, "ping") == 4);
	same(get(far.dfd), "ping");
	same(get(sys->open(far.dir + "/remote", Sys->OREAD)), "127.0.0.1!" + port(near) + "\n");
	same(get(sys->open(near.dir + "/status", Sys->OREAD)), "Established\n");
	sys->fprint(far.dfd, "bye");
	far.dfd = far.cfd = nil;
	same(get(near.dfd) + "|" + get(near.dfd), "bye|");
	holds(sys->announce(address).t0 < 0 && sys->dial("smoke!a!1", nil).t0 < 0);
}

datagrams()
{
	server := sys->announce("udp!127.0.0.1!0").t1;
	holds(sys->fprint(server.cfd, "headers") > 0);
	(data, client) := (sys->open(server.dir + "/data", Sys->ORDWR), sys->dial("udp!127.0.0.1!" + port(server), nil).t1);
	sys->fprint(client.dfd, "one");
	sys->fprint(client.dfd, "two");
	holds(sys->read(data, packet := array[100] of byte, 100) == 52 + 3 && packet[12] == byte 127);
	same(string (int packet[48] << 8 | int packet[49]), port(client));
	packet[52] = byte 'O';
	holds(sys->write(data, packet, 55) == 55);
	same(get(client.dfd), "One");
}

run()
{
	channels();
	exported();
	streams();
	datagrams();
}
