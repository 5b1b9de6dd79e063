# Drops rings that only the cycle collector can free.
include "command.m";

Link: adt {
	next: cyclic ref Link;
};

run(count: int): int
{
	for (i := 0; i < count; i++) {
		ring := ref Link(nil);
		ring.next = ref Link(ref Link(ring));
	}
	return i;
}
