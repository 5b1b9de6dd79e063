include "harness.m";

Pair: adt { a, b: int; };

count(out: chan of int, n: int)
{
	for (i := 1; i <= n; i++)
		out <-= i;
	out <-= 0;
}

send[T](out: chan of T, value: T)
{
	out <-= value;
}

sendreal(out: chan of real)
{
	out <-= 2.5;
	exit;
}

stop := 0;

spin(done: chan of int)
{
	while (!stop)
		;
	done <-= 1;
}

run()
{
	numbers := chan of int;
	spawn count(numbers, 3);
	while ((n := <-numbers) != 0)
		noted(n);
	went("123");

	buffered := chan[2] of int;
	spawn count(buffered, 5);
	sys->sleep(1);
	while ((n = <-buffered) != 0)
		noted(n);
	went("12345");

	(bytes, bigs, reals, pairs, tuples) := (chan[1] of byte, chan[1] of big, chan[1] of real, chan[1] of Pair, chan[1] of (string, int));
	bytes <-= byte 1;
	bigs <-= big 2;
	reals <-= 3.0;
	pairs <-= (4, 5);
	tuples <-= ("six", 7);
	same(sprint("%d %bd %g %d %s", int <-bytes, <-bigs, <-reals, (<-pairs).b, (<-tuples).t0), "1 2 3 5 six");

	alt {
	<-numbers => noted(0);
	* => noted(1);
	}
	alt {
	n = <-numbers => noted(0);
	buffered <-= 8 => noted(<-buffered);
	}
	texts := chan of string;
	spawn send(texts, "text");
	alt {
	<-numbers or numbers2 := <-buffered => noted(numbers2);
	text := <-texts => same(text, "text");
	}
	went("18");

	many := array[3] of {* => chan of string};
	spawn send(many[2], "last");
	(index, value) := <-many;
	holds(index == 2 && value == "last");
	spawn send(many[1], "middle");
	alt {
	(index, value) = <-many => holds(index == 1 && value == "middle");
	<-numbers => holds(0);
	}
	spawn sendreal(reals);
	holds(<-reals == 2.5);

	# Each ready guard has a chance.
	(left, right, seen) := (chan[1] of int, chan[1] of int, 0);
	for (i := 0; i < 50; i++)
		alt {
		left <-= 1 => seen |= <-left;
		right <-= 2 => seen |= <-right;
		}
	holds(seen == 3);

	# A busy thread doesn't hold up the others.
	spawn spin(numbers);
	sys->sleep(2);
	stop = 1;
	holds(<-numbers);
}
