include "harness.m";
include "counter.m";

Narrow: module {
	add: fn(n: int): int raises (Counter->Overflow);
	absent: fn();
};

run()
{
	# Each instance has its own data, arrays too.
	(a, b) := (load Counter Counter->PATH, load Counter Counter->PATH);
	holds(a->add(1) == 1 && b->add(Counter->Step) == 10 && a->add(2) == 3 && a->total == 3 && a != b);
	a->label += "!";
	same(a->label + b->label, "counter!counter");
	holds(a->other(b) == 20);

	Tally, add, total: import a;
	tally := ref Tally(1);
	holds(add(1) == 4 && total == 4 && tally.bump() == 5 && b->tally.bump() == 25);

	out := chan of int;
	spawn b->report(out);
	holds(<-out == 20);

	# A function reference keeps its module.
	double := b->adder();
	b = nil;
	holds(double(1) == 22);

	{
		add(101);
	} exception e {
	Counter->Overflow => holds(e == 101);
	}

	# Only what is used must match.
	narrow := load Narrow Counter->PATH;
	holds(narrow->add(5) == 5);
	holds((load Counter "absent.dis") == nil);
	holds((load Test SELF) != nil);
}
