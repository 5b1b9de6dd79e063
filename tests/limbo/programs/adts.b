include "harness.m";

Point: adt {
	x, y: int;
	Dimensions: con 2;
	make: fn(x: int): Point;
	plus: fn(p: self Point, q: Point): Point;
	move: fn(p: self ref Point, by: int);
};
Origin: con Point(0, 3);

Shape: adt {
	name: string;
	pick {
	Circle => radius: real;
	Square or Diamond => side: int;
	Empty =>
	}
	area: fn(shape: self ref Shape): int;
};

Node: adt { value: int; next: cyclic ref Node; };

# Types are equal if their structure is.
Twin: adt { x, y: int; };

Point.make(x: int): Point
{
	return (x, -x);
}

Point.plus(p: self Point, q: Point): Point
{
	p.x += q.x;
	p.y += q.y;
	return p;
}

Point.move(p: self ref Point, by: int)
{
	p.x += by;
}

Shape.area(shape: self ref Shape): int
{
	pick s := shape {
	Circle => return int (3.0 * s.radius ** 2);
	Square or Diamond => return s.side * s.side;
	* => return 0;
	}
}

twice(n: int): int
{
	return 2 * n;
}

apply(f: ref fn(n: int): int, n: int): int
{
	return f(f(n));
}

run()
{
	p := Point.make(2);
	q := p.plus(Origin).plus((1, 1));
	holds(p.x == 2 && q.x == 3 && q.y == 2 && Point.Dimensions == p.Dimensions && Origin.y == 3);
	r := ref p;
	alias := r;
	r.move(5);
	holds(alias.x == 7 && p.x == 2 && alias == r && ref *r != r);
	*r = q;
	twin: Twin = *alias;
	holds(twin.x == 3);

	shapes := array[] of {ref Shape.Circle("c", 2.0), ref Shape.Diamond("d", 3), ref Shape.Empty("e")};
	same(sprint("%d %d %d %s", shapes[0].area(), shapes[1].area(), shapes[2].area(), shapes[1].name), "12 9 0 d");
	holds(tagof shapes[1] == tagof Shape.Diamond && tagof Shape.Empty == 3 && tagof ref Shape.Square == 1);
	copy := ref *shapes[1];
	pick s := shapes[1] {
	Diamond => s.side = 1;
	}
	holds(copy.area() == 9 && shapes[1].area() == 1);

	ring := ref Node(1, nil);
	ring.next = ref Node(2, ring);
	holds(ring.next.next.next.value == 2);
	ring.next = ring.next.next;
	holds(ring.next == ring);

	functions := twice :: nil;
	holds(apply(twice, 3) == 12 && (hd functions)(4) == 8);
	format := sys->millisec;
	holds(format() >= 0);
}
