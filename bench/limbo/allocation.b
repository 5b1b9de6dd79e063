# Makes and drops trees and lists.
include "command.m";

Tree: adt {
	left, right: cyclic ref Tree;
};

grow(depth: int): ref Tree
{
	if (depth == 0)
		return ref Tree(nil, nil);
	return ref Tree(grow(depth - 1), grow(depth - 1));
}

count(tree: ref Tree): int
{
	if (tree.left == nil)
		return 1;
	return 1 + count(tree.left) + count(tree.right);
}

run(rounds: int): int
{
	sum := 0;
	for (round := 0; round < rounds; round++) {
		sum += count(grow(15));
		numbers: list of int;
		for (i := 0; i < 65536; i++)
			numbers = i :: numbers;
		for (; numbers != nil; numbers = tl numbers)
			sum += hd numbers & 1;
	}
	return sum;
}
