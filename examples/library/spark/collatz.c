int steps(long long n) {
    int count = 0;
    for (; n > 1; count++) {
        n = n % 2 ? 3 * n + 1 : n / 2;
    }
    return count;
}
