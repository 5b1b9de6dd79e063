implement Fileserver;

include "sys.m";
include "fileserver.m";

sys: Sys;

serve(directory: string): ref Server
{
	sys = load Sys Sys->PATH;
	if (sys->bind("#s", directory, Sys->MREPL | Sys->MCREATE) < 0)
		return nil;
	return ref Server(directory, chan of ref Request, nil);
}

Server.add(s: self ref Server, path: string, permissions: int): int
{
	(count, names) := sys->tokenize(path, "/");
	if (count == 0) {
		sys->werrstr("a file needs a name");
		return -1;
	}
	for (folder := s.directory; tl names != nil; names = tl names) {
		folder += "/" + hd names;
		sys->create(folder, Sys->OREAD, Sys->DMDIR | 8r555);	# it may be there already
	}
	changes := Sys->nulldir;
	changes.mode = permissions;
	if ((file := sys->file2chan(folder, hd names)) == nil || sys->wstat(folder + "/" + hd names, changes) < 0)
		return -1;
	spawn forward(path, file, s.requests, started := chan of int);
	s.threads = <-started :: s.threads;
	return 0;
}

Server.stop(s: self ref Server)
{
	for (; s.threads != nil; s.threads = tl s.threads)
		sys->fprint(sys->open(sys->sprint("#p/%d/ctl", hd s.threads), Sys->OWRITE), "kill");
}

# A close comes on both channels, each behind the fid's requests there. The later one is passed on.
forward(path: string, file: ref Sys->FileIO, requests: chan of ref Request, started: chan of int)
{
	started <-= sys->pctl(0, nil);
	halfclosed: list of int;
	for (;;) {
		closed: int;
		alt {
		(offset, count, fid, reply) := <-file.read =>
			if (reply != nil) {
				requests <-= ref Request.Read(path, fid, offset, count, reply);
				continue;
			}
			closed = fid;
		(offset, data, fid, reply) := <-file.write =>
			if (reply != nil) {
				requests <-= ref Request.Write(path, fid, offset, data, reply);
				continue;
			}
			closed = fid;
		}
		if (len (others := without(closed, halfclosed)) == len halfclosed) {
			halfclosed = closed :: halfclosed;
		} else {
			halfclosed = others;
			requests <-= ref Request.Close(path, closed, 0);
		}
	}
}

without(fid: int, fids: list of int): list of int
{
	others: list of int;
	for (; fids != nil; fids = tl fids)
		if (hd fids != fid)
			others = hd fids :: others;
	return others;
}

finish(request: ref Request, data: array of byte, cause: string)
{
	pick r := request {
	Read => r.reply <-= (data, cause);
	Write => r.reply <-= (len r.data, cause);
	}
}

Request.answer(r: self ref Request, data: array of byte)
{
	finish(r, data, nil);
}

Request.answerpart(r: self ref Request, text: string)
{
	data := array of byte text;
	if (r.offset < 0 || r.offset > len data)
		finish(r, nil, nil);
	else
		finish(r, data[r.offset:], nil);
}

Request.refuse(r: self ref Request, cause: string)
{
	finish(r, nil, cause);
}
