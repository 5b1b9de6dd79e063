implement Bufio;

include "sys.m";
include "bufio.m";

Size: con 8192;
Kept: con 2 * Sys->UTFmax;	# bytes that a refill keeps, for ungetc and for a character that is cut in two

sys: Sys;
fillers: list of (ref Iobuf, BufioFill);

new(fd: ref Sys->FD, buffer: array of byte, size, mode: int): ref Iobuf
{
	if (sys == nil)
		sys = load Sys Sys->PATH;
	return ref Iobuf(fd, buffer, 0, size, 0, big 0, big 0, OREAD, mode & 3);
}

fopen(fd: ref Sys->FD, mode: int): ref Iobuf
{
	if (fd == nil)
		return nil;
	b := new(fd, array[Kept + Size] of byte, 0, mode);
	if ((offset := sys->seek(fd, big 0, SEEKRELA)) > big 0)
		b.bufpos = b.filpos = offset;
	return b;
}

open(path: string, mode: int): ref Iobuf
{
	return fopen((load Sys Sys->PATH)->open(path, mode), mode);
}

create(path: string, mode, permissions: int): ref Iobuf
{
	return fopen((load Sys Sys->PATH)->create(path, mode, permissions), mode);
}

aopen(data: array of byte): ref Iobuf
{
	return new(nil, data, len data, OREAD);
}

sopen(text: string): ref Iobuf
{
	return aopen(array of byte text);
}

Iobuf.setfill(b: self ref Iobuf, filler: BufioFill)
{
	others := fillers;
	for (fillers = nil; others != nil; others = tl others)
		if ((hd others).t0 != b)
			fillers = hd others :: fillers;
	if (filler != nil)
		fillers = (b, filler) :: fillers;
}

# Returns a count above zero, EOF or ERROR.
refill(b: ref Iobuf): int
{
	if (b.fd == nil) {
		for (l := fillers; l != nil; l = tl l)
			if ((hd l).t0 == b)
				return (hd l).t1->fill(b);
		return EOF;
	}
	if (b.mode == OWRITE || (b.lastop == OWRITE && b.flush() < 0))
		return ERROR;
	b.lastop = OREAD;
	if ((dropped := b.size - Kept) > 0) {
		b.buffer[0:] = b.buffer[dropped:b.size];
		(b.bufpos, b.index, b.size) = (b.bufpos + big dropped, b.index - dropped, Kept);
	}
	count := sys->read(b.fd, b.buffer[b.size:], Size);
	if (count <= 0)
		return EOF - (count < 0);
	b.size += count;
	b.filpos += big count;
	return count;
}

Iobuf.getb(b: self ref Iobuf): int
{
	if (b.index == b.size && (status := refill(b)) < 0)
		return status;
	return int b.buffer[b.index++];
}

Iobuf.getc(b: self ref Iobuf): int
{
	if (b.index < b.size && b.buffer[b.index] < byte 16r80)
		return int b.buffer[b.index++];
	for (;;) {
		if (b.index < b.size) {
			(character, length, nil) := sys->byte2char(b.buffer[:b.size], b.index);
			b.index += length;
			if (length > 0)
				return character;
		}
		if ((status := refill(b)) < 0) {
			if (b.index == b.size)
				return status;
			b.index++;
			return Sys->UTFerror;
		}
	}
}

Iobuf.ungetb(b: self ref Iobuf): int
{
	if (b.index == 0)
		return ERROR;
	b.index--;
	return 1;
}

Iobuf.ungetc(b: self ref Iobuf): int
{
	for (length := 2; length <= Sys->UTFmax && length <= b.index; length++) {
		if (sys->byte2char(b.buffer[:b.index], b.index - length).t1 == length) {
			b.index -= length;
			return 1;
		}
	}
	return b.ungetb();
}

Iobuf.gets(b: self ref Iobuf, end: int): string
{
	for (text := ""; (character := b.getc()) >= 0;)
		if ((text[len text] = character) == end)
			break;
	return text;
}

Iobuf.gett(b: self ref Iobuf, ends: string): string
{
	for (text := ""; (character := b.getc()) >= 0;) {
		text[len text] = character;
		for (i := 0; i < len ends; i++)
			if (character == ends[i])
				return text;
	}
	return text;
}

least(a, b: int): int
{
	if (a < b)
		return a;
	return b;
}

Iobuf.read(b: self ref Iobuf, data: array of byte, count: int): int
{
	for (done := 0; done < least(count, len data);) {
		if (b.index == b.size && (status := refill(b)) < 0) {
			if (done == 0 && status == ERROR)
				return -1;
			break;
		}
		step := least(least(count, len data) - done, b.size - b.index);
		data[done:] = b.buffer[b.index:b.index + step];
		b.index += step;
		done += step;
	}
	return done;
}

# Whether there is room to write a byte.
makeroom(b: ref Iobuf): int
{
	if (b.mode == OREAD || b.fd == nil || ((b.lastop == OREAD || b.dirty == len b.buffer) && b.flush() < 0))
		return 0;
	b.lastop = OWRITE;
	return 1;
}

Iobuf.write(b: self ref Iobuf, data: array of byte, count: int): int
{
	for (done := 0; done < least(count, len data);) {
		if (!makeroom(b))
			return ERROR;
		step := least(least(count, len data) - done, len b.buffer - b.dirty);
		b.buffer[b.dirty:] = data[done:done + step];
		b.dirty += step;
		done += step;
	}
	return done;
}

Iobuf.putb(b: self ref Iobuf, value: byte): int
{
	if (!makeroom(b))
		return ERROR;
	b.buffer[b.dirty++] = value;
	return 0;
}

Iobuf.putc(b: self ref Iobuf, character: int): int
{
	if (character < 16r80)
		return b.putb(byte character);
	text := "";
	text[0] = character;
	return least(b.puts(text), 0);
}

Iobuf.puts(b: self ref Iobuf, text: string): int
{
	data := array of byte text;
	return b.write(data, len data);
}

Iobuf.offset(b: self ref Iobuf): big
{
	return b.bufpos + big (b.index + b.dirty);
}

# What was read ahead is given back, if the file can seek.
Iobuf.flush(b: self ref Iobuf): int
{
	if (b.fd == nil)
		return 0;
	if (b.dirty > 0 && sys->write(b.fd, b.buffer, b.dirty) != b.dirty)
		return ERROR;
	if (b.index < b.size)
		sys->seek(b.fd, b.offset(), SEEKSTART);
	b.bufpos = b.filpos = b.offset();
	b.index = b.size = b.dirty = 0;
	return 0;
}

Iobuf.seek(b: self ref Iobuf, offset: big, origin: int): big
{
	if (origin == SEEKRELA)
		(offset, origin) = (b.offset() + offset, SEEKSTART);
	else if (origin == SEEKEND && b.fd == nil)
		(offset, origin) = (big b.size + offset, SEEKSTART);
	if (origin == SEEKSTART && b.dirty == 0 && offset >= b.bufpos && offset <= b.bufpos + big b.size) {
		b.index = int (offset - b.bufpos);
		return offset;
	}
	if (b.fd == nil || b.flush() < 0 || (offset = sys->seek(b.fd, offset, origin)) < big 0)
		return big ERROR;
	return b.bufpos = b.filpos = offset;
}

Iobuf.close(b: self ref Iobuf)
{
	b.flush();
	b.setfill(nil);
	(b.fd, b.buffer, b.index, b.size, b.dirty) = (nil, nil, 0, 0, 0);
}
