# Copies to the end of the input, and complains of a failure. The names are for that.
copy(in: ref Sys->FD, from: string, out: ref Sys->FD, onto: string)
{
	buffer := array[120 * 1024] of byte;
	while ((count := sys->read(in, buffer, len buffer)) > 0) {
		if (sys->write(out, buffer, count) != count) {
			complain(sprint("cannot write %s: %r", onto));
			return;
		}
	}
	if (count < 0)
		complain(sprint("cannot read %s: %r", from));
}
