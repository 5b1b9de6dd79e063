# The built-in module Sys. docs/limbo.md says what each function does.

# The path that loads the running module again, with the same data.
SELF: con "$self";

Sys: module {
	PATH: con "$Sys";

	Maxint: con 16r7fffffff;

	# Printing. The formats are checked when they are constants.
	print: fn(format: string, *): int;
	fprint: fn(fd: ref FD, format: string, *): int;
	sprint: fn(format: string, *): string;
	aprint: fn(format: string, *): array of byte;
	werrstr: fn(text: string): int;
	ERRMAX: con 128;

	# Text.
	tokenize: fn(text, separators: string): (int, list of string);
	byte2char: fn(bytes: array of byte, at: int): (int, int, int);
	char2byte: fn(character: int, bytes: array of byte, at: int): int;
	utfbytes: fn(bytes: array of byte, count: int): int;
	UTFmax: con 4;
	UTFerror: con 16rfffd;
	Runemax: con 16r10ffff;
	Runemask: con 16r1fffff;

	# Time.
	millisec: fn(): int;
	sleep: fn(milliseconds: int): int;

	# Open files. One closes when its last reference goes.
	FD: adt {
		fd: int;
	};
	open: fn(path: string, mode: int): ref FD;
	create: fn(path: string, mode, permissions: int): ref FD;
	OREAD, OWRITE, ORDWR: con iota;
	OTRUNC: con 16r10;
	ORCLOSE: con 16r40;
	OEXCL: con 16r1000;
	fildes: fn(number: int): ref FD;
	dup: fn(number, onto: int): int;
	pipe: fn(ends: array of ref FD): int;
	fd2path: fn(fd: ref FD): string;
	iounit: fn(fd: ref FD): int;
	ATOMICIO: con 8192;

	read: fn(fd: ref FD, buffer: array of byte, count: int): int;
	readn: fn(fd: ref FD, buffer: array of byte, count: int): int;
	write: fn(fd: ref FD, buffer: array of byte, count: int): int;
	pread: fn(fd: ref FD, buffer: array of byte, count: int, offset: big): int;
	pwrite: fn(fd: ref FD, buffer: array of byte, count: int, offset: big): int;
	stream: fn(source, sink: ref FD, size: int): int;
	seek: fn(fd: ref FD, offset: big, origin: int): big;
	SEEKSTART, SEEKRELA, SEEKEND: con iota;

	# What is known of a file.
	Qid: adt {
		path: big;
		vers: int;
		qtype: int;
	};
	QTFILE: con 0;
	QTDIR, QTAPPEND, QTEXCL: con 16r80 >> iota;
	QTAUTH, QTTMP: con 16r08 >> iota;

	Dir: adt {
		name, uid, gid, muid: string;
		qid: Qid;
		mode, atime, mtime: int;
		length: big;
		dtype, dev: int;
	};
	DMDIR, DMAPPEND, DMEXCL: con 1 << (31 - iota);
	DMAUTH, DMTMP: con 1 << (27 - iota);
	NAMEMAX: con 256;
	zerodir: con Dir(nil, nil, nil, nil, Qid(big 0, 0, 0), 0, 0, 0, big 0, 0, 0);
	# To wstat, each of these values means "leave it".
	nulldir: con Dir(nil, nil, nil, nil, Qid(big -1, -1, -1), -1, -1, -1, big -1, -1, -1);

	stat: fn(path: string): (int, Dir);
	fstat: fn(fd: ref FD): (int, Dir);
	wstat: fn(path: string, changes: Dir): int;
	fwstat: fn(fd: ref FD, changes: Dir): int;
	dirread: fn(fd: ref FD): (int, array of Dir);
	remove: fn(path: string): int;
	chdir: fn(path: string): int;

	# Namespaces.
	bind: fn(source, on: string, flags: int): int;
	mount: fn(server, authentication: ref FD, on: string, flags: int, tree: string): int;
	unmount: fn(source, on: string): int;
	MREPL, MBEFORE, MAFTER: con iota;
	MCREATE: con 4;
	MCACHE: con 16;

	# What a thread shares with others.
	pctl: fn(flags: int, descriptors: list of int): int;
	NEWFD, FORKFD, NEWNS, FORKNS, NEWPGRP, NODEVS, NEWENV, FORKENV: con 1 << iota;
	WAITLEN: con ERRMAX + 64;

	# Serving files.
	export: fn(client: ref FD, directory: string, flag: int): int;
	EXPWAIT, EXPASYNC: con iota;
	EXPREADONLY: con 16r100;	# added to either; Inferno lacks it
	fversion: fn(server: ref FD, size: int, version: string): (int, string);
	fauth: fn(server: ref FD, tree: string): ref FD;

	Rread: type chan of (array of byte, string);
	Rwrite: type chan of (int, string);
	FileIO: adt {
		read: chan of (int, int, int, Rread);	# offset, count, fid, reply
		write: chan of (int, array of byte, int, Rwrite);	# offset, data, fid, reply
	};
	file2chan: fn(directory, name: string): ref FileIO;

	# Networks.
	Connection: adt {
		dfd, cfd: ref FD;	# data and control
		dir: string;
	};
	dial: fn(address, local: string): (int, Connection);
	announce: fn(address: string): (int, Connection);
	listen: fn(announced: Connection): (int, Connection);
};
