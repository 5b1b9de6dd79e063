Counter: module {
	PATH: con "counter.dis";
	Step: con 10;
	Overflow: exception(int);

	total: int;
	label: string;

	Tally: adt {
		count: int;
		bump: fn(tally: self ref Tally): int;
	};

	add: fn(n: int): int raises (Overflow);
	report: fn(out: chan of int);
	adder: fn(): ref fn(n: int): int;
	other: fn(counter: Counter): int;
};
