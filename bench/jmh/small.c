// Functions that cost next to nothing, so that their calls can be timed.
int add(int a, int b) { return a + b; }

int ends(const unsigned char *bytes, int size) { return bytes[0] + bytes[size - 1]; }
