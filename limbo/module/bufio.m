# Buffered reading and writing. Include sys.m first. Output is written by `flush` or `close`, and not by dropping it.

Bufio: module {
	PATH: con "/dis/lib/bufio.dis";

	OREAD, OWRITE, ORDWR: con iota;
	SEEKSTART, SEEKRELA, SEEKEND: con iota;
	EOF, ERROR: con -1 - iota;

	Iobuf: adt {
		# The library's own. When it reads, buffer[index:size] is still to come; when it writes, `dirty` bytes wait.
		fd: ref Sys->FD;
		buffer: array of byte;
		index, size, dirty: int;
		bufpos, filpos: big;	# the offsets of buffer[0] and of the file
		lastop, mode: int;

		getb, getc: fn(b: self ref Iobuf): int;
		ungetb, ungetc: fn(b: self ref Iobuf): int;
		# These keep the character that ends the text, and give nil at the end of the file.
		gets: fn(b: self ref Iobuf, end: int): string;
		gett: fn(b: self ref Iobuf, ends: string): string;
		read, write: fn(b: self ref Iobuf, data: array of byte, count: int): int;

		putb: fn(b: self ref Iobuf, value: byte): int;
		putc: fn(b: self ref Iobuf, character: int): int;
		puts: fn(b: self ref Iobuf, text: string): int;
		flush: fn(b: self ref Iobuf): int;
		close: fn(b: self ref Iobuf);

		seek: fn(b: self ref Iobuf, offset: big, origin: int): big;
		offset: fn(b: self ref Iobuf): big;
		# Gives one from `sopen` or `aopen` a source of more.
		setfill: fn(b: self ref Iobuf, filler: BufioFill);
	};

	open: fn(path: string, mode: int): ref Iobuf;
	create: fn(path: string, mode, permissions: int): ref Iobuf;
	fopen: fn(fd: ref Sys->FD, mode: int): ref Iobuf;
	# These read from memory.
	sopen: fn(text: string): ref Iobuf;
	aopen: fn(data: array of byte): ref Iobuf;
};

BufioFill: module {
	# Adds to the buffer, and returns how much it has, or Bufio->EOF.
	fill: fn(b: ref Bufio->Iobuf): int;
};
