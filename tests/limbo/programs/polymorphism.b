include "harness.m";

Stack: adt[T] {
	items: list of T;
	push: fn(stack: self ref Stack[T], item: T);
	pop: fn(stack: self ref Stack[T]): T;
};

Best: adt[T] for { T => beats: fn(a: self T, b: T): int; } {
	item: T;
	offer: fn(best: self ref Best[T], item: T);
};

Tree: adt[K, V] {
	pick {
	Leaf => key: K; value: V;
	Fork => left, right: cyclic ref Tree[K, V];
	}
};

Score: adt {
	points: int;
	beats: fn(a: self ref Score, b: ref Score): int;
};

Score.beats(a: self ref Score, b: ref Score): int
{
	return a.points > b.points;
}

Stack[T].push(stack: self ref Stack[T], item: T)
{
	stack.items = item :: stack.items;
}

Stack[T].pop(stack: self ref Stack[T]): T
{
	item := hd stack.items;
	stack.items = tl stack.items;
	return item;
}

Best[T].offer(best: self ref Best[T], item: T)
{
	if (best.item == nil || item.beats(best.item))
		best.item = item;
}

reverse[T](items: list of T): list of T
{
	result: list of T;
	for (; items != nil; items = tl items)
		result = hd items :: result;
	return result;
}

better[T](a, b: T): T for { T => beats: fn(a: self T, b: T): int; }
{
	if (a.beats(b))
		return a;
	return b;
}

best[U](items: list of U): U for { U => beats: fn(a: self U, b: U): int; }
{
	if (tl items == nil)
		return hd items;
	return better(hd items, best(tl items));
}

keys[V](tree: ref Tree[string, V]): string
{
	pick t := tree {
	Leaf => return t.key;
	Fork => return keys(t.left) + keys(t.right);
	}
}

run()
{
	same(hd reverse("a" :: "b" :: nil), "b");
	holds(hd hd reverse((1 :: nil) :: nil) == 1);
	stack := ref Stack[string](nil);
	stack.push("x");
	stack.push("y");
	same(stack.pop() + stack.pop(), "yx");

	scores := ref Score(2) :: ref Score(9) :: ref Score(4) :: nil;
	holds(best(scores).points == 9);
	winner := ref Best[ref Score](nil);
	for (; scores != nil; scores = tl scores)
		winner.offer(hd scores);
	holds(winner.item.points == 9);

	Table: type Tree[string, ref Score];
	same(keys(ref Table.Fork(ref Table.Leaf("l", nil), ref Table.Leaf("r", nil))), "lr");
}
