// C++ as it is commonly written: containers, strings, sorting, streams, and a tree of virtual calls with a rare throw.
#include <algorithm>
#include <map>
#include <memory>
#include <queue>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

extern "C" {
#include "harness.h"
}

namespace {

uint32_t next(uint32_t &state) {
    state = state * 1664525U + 1013904223U;
    return state >> 8;
}

uint32_t count_words(const std::string &text) {
    std::istringstream in(text);
    std::unordered_map<std::string, int> counts;
    for (std::string word; in >> word;) {
        counts[word]++;
    }
    std::vector<std::pair<int, std::string>> ranked;
    ranked.reserve(counts.size());
    for (const auto &[word, count] : counts) {
        ranked.emplace_back(-count, word);
    }
    std::sort(ranked.begin(), ranked.end());
    std::ostringstream out;
    for (const auto &[count, word] : ranked) {
        out << word << ' ' << -count << '\n';
    }
    const std::string report = out.str();
    return bench_checksum(0, report.data(), report.size());
}

uint32_t shortest_paths(uint32_t seed) {
    const uint32_t nodes = 30000;
    std::vector<std::map<uint32_t, uint32_t>> edges(nodes);
    for (uint32_t i = 0; i < nodes * 6; i++) {
        const uint32_t to = next(seed) % nodes;
        edges[i % nodes][to] = next(seed) % 1000;
    }
    using Step = std::pair<uint32_t, uint32_t>;
    std::priority_queue<Step, std::vector<Step>, std::greater<>> frontier;
    std::vector<bool> settled(nodes);
    uint32_t total = 0;
    for (frontier.emplace(0, 0); !frontier.empty();) {
        const auto [distance, node] = frontier.top();
        frontier.pop();
        if (!settled[node]) {
            settled[node] = true;
            total += distance;
            for (const auto &[to, length] : edges[node]) {
                frontier.emplace(distance + length, to);
            }
        }
    }
    return total;
}

struct Expression {
    virtual ~Expression() = default;
    virtual uint32_t value(uint32_t x) const = 0;
};

struct Variable : Expression {
    uint32_t value(uint32_t x) const override {
        if (x % 1000 == 0) {
            throw std::domain_error("a round number");
        }
        return x;
    }
};

template <typename Operation> struct Binary : Expression {
    std::unique_ptr<Expression> left, right;
    Binary(std::unique_ptr<Expression> a, std::unique_ptr<Expression> b) : left(std::move(a)), right(std::move(b)) {}
    uint32_t value(uint32_t x) const override { return Operation()(left->value(x), right->value(x)) + 1; }
};

std::unique_ptr<Expression> grow(uint32_t &seed, int depth) {
    if (depth == 0) {
        return std::make_unique<Variable>();
    }
    auto left = grow(seed, depth - 1);
    auto right = grow(seed, depth - 1);
    switch (next(seed) % 3) {
    case 0: return std::make_unique<Binary<std::plus<>>>(std::move(left), std::move(right));
    case 1: return std::make_unique<Binary<std::bit_xor<>>>(std::move(left), std::move(right));
    default: return std::make_unique<Binary<std::multiplies<>>>(std::move(left), std::move(right));
    }
}

uint32_t evaluate(uint32_t seed) {
    const auto tree = grow(seed, 8);
    uint32_t total = 0;
    for (uint32_t x = 0; x < 20000; x++) {
        try {
            total += tree->value(x);
        } catch (const std::domain_error &) {
            total ^= x;
        }
    }
    return total;
}

} // namespace

uint32_t bench_job(const unsigned char *input, size_t size) {
    const uint32_t seed = count_words(std::string(input, input + size));
    return shortest_paths(seed) ^ evaluate(seed);
}
