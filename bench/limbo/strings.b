# Builds a text of numbers, and then cuts it into words, which it reverses and compares.
include "command.m";

reversed(word: string): string
{
	result := "";
	for (i := len word - 1; i >= 0; i--)
		result[len result] = word[i];
	return result;
}

run(rounds: int): int
{
	sum := 0;
	for (round := 0; round < rounds; round++) {
		text := "";
		for (i := 0; i < 20000; i++)
			text += string (i * 7 + round) + " ";
		start := 0;
		for (i = 0; i < len text; i++) {
			if (text[i] == ' ') {
				word := text[start:i];
				sum += word < reversed(word);
				start = i + 1;
			}
		}
	}
	return sum;
}
