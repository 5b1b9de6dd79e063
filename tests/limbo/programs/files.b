include "harness.m";

put(fd: ref Sys->FD, text: string)
{
	holds(sys->fprint(fd, "%s", text) == len text);
}

get(fd: ref Sys->FD): string
{
	buffer := array[100] of byte;
	count := sys->read(fd, buffer, len buffer);
	if (count < 0)
		return "failed";
	return string buffer[:count];
}

names(path: string): int
{
	(fd, total) := (sys->open(path, Sys->OREAD), 0);
	while ((count := sys->dirread(fd).t0) > 0)
		total += count;
	return total;
}

writer(fd: ref Sys->FD)
{
	sys->sleep(1);
	sys->fprint(fd, "one");
	sys->fprint(fd, "two");
}

private(done: chan of int)
{
	sys->pctl(Sys->FORKNS | Sys->FORKENV, nil);
	sys->bind("d", "e", Sys->MREPL);
	sys->remove("/env/name");
	done <-= names("e");
}

run()
{
	holds(sys->create("d", Sys->OREAD, Sys->DMDIR | 8r777) != nil && sys->create("e", Sys->OREAD, Sys->DMDIR | 8r777) != nil);
	fd := sys->create("d/a", Sys->ORDWR, 8r666);
	put(fd, "hello");
	holds(sys->seek(fd, big -3, Sys->SEEKEND) == big 2 && sys->pwrite(fd, array of byte "L", 1, big 3) == 1);
	same(get(fd) + get(fd), "lLo");
	holds(sys->create("d/a", Sys->OWRITE | Sys->OEXCL, 8r666) == nil && sys->open("d/none", Sys->OREAD) == nil);
	same(get(sys->open("d/a", Sys->OWRITE)), "failed");

	changes := Sys->nulldir;
	(changes.name, changes.mode, changes.mtime) = ("b", 8r600, 1000);
	holds(sys->wstat("d/a", changes) == 0);
	(status, dir) := sys->stat("e/../d/./b");
	holds(status == 0 && dir.name == "b" && dir.length == big 5 && dir.mode == 8r600 && dir.mtime == 1000);
	holds(sys->fstat(sys->open("d", Sys->OREAD)).t1.qid.qtype == Sys->QTDIR && sys->remove("d") < 0);
	holds(sys->chdir("d") == 0);
	same(get(sys->open("b", Sys->OREAD)), "helLo");
	holds(sys->chdir("..") == 0);

	# A file closes as soon as its last reference goes, whichever way that happens.
	number := fd.fd;
	fd = nil;
	holds(sys->fildes(number) == nil);
	{
		scoped := sys->open("d/b", Sys->OREAD);
		number = scoped.fd;
	}
	holds(sys->fildes(number) == nil);
	ends := array[2] of ref Sys->FD;
	holds(sys->pipe(ends) == 0);
	spawn writer(ends[1]);
	ends[1] = nil;
	same(get(ends[0]) + "|" + get(ends[0]) + "|" + get(ends[0]), "one|two|");
	{
		sys->fprint(ends[0], "x");
		holds(0);
	} exception {
	"write on closed pipe" => ;
	}

	# A union shows both, and creates in the one that allows it.
	holds(sys->bind("d", "e", Sys->MAFTER) >= 0 && sys->create("e/c", Sys->OWRITE, 8r666) == nil);
	same(get(sys->open("e/b", Sys->OREAD)), "helLo");
	holds(sys->unmount(nil, "e") == 0 && sys->bind("d", "e", Sys->MBEFORE | Sys->MCREATE) >= 0);
	holds(sys->create("e/c", Sys->OWRITE, 8r666) != nil && names("d") == 2 && sys->unmount(nil, "e") == 0);

	put(sys->create("/env/name", Sys->OWRITE, 8r666), "value");
	done := chan of int;
	spawn private(done);
	holds(<-done == 2 && names("e") == 0);
	same(get(sys->open("/env/name", Sys->OREAD)), "value");
	holds(sys->remove("d/b") == 0 && sys->remove("d/c") == 0 && sys->remove("d") == 0 && sys->remove("e") == 0);
}
