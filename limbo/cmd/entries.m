# Reading a whole directory.

# Sorted by name. Of a union's files with one name, the first hides the others. The status is -1 if it fails.
entries(path: string): (int, array of Sys->Dir)
{
	if ((fd := sys->open(path, Sys->OREAD)) == nil)
		return (-1, nil);
	(all, count) := (array[0] of Sys->Dir, 0);
	for (;;) {
		(status, some) := sys->dirread(fd);
		if (status <= 0)
			return (status, sorted(all[:count]));
		if (count + status > len all) {
			larger := array[2 * (count + status)] of Sys->Dir;
			larger[0:] = all;
			all = larger;
		}
		all[count:] = some;
		count += status;
	}
}

sorted(all: array of Sys->Dir): array of Sys->Dir
{
	if (len all < 2)
		return all;
	(left, right) := (sorted(all[:len all / 2]), sorted(all[len all / 2:]));
	merged := array[len left + len right] of Sys->Dir;
	(i, j) := (0, 0);
	for (count := 0; i < len left || j < len right; count++) {
		if (i == len left || (j < len right && right[j].name < left[i].name)) {
			merged[count] = right[j++];
		} else {
			j += j < len right && right[j].name == left[i].name;
			merged[count] = left[i++];
		}
	}
	return merged[:count];
}
