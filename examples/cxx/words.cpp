// Counts the words on standard input. Build it with `ferry cc -O2 words.cpp -o words.jar`.
#include <iomanip>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>

static std::map<std::string, int> count_words(std::istream &in) {
    std::map<std::string, int> counts;
    for (std::string word; in >> word;) {
        counts[word]++;
    }
    if (counts.empty()) {
        throw std::runtime_error("there are no words to count");
    }
    return counts;
}

int main() {
    try {
        for (const auto &[word, count] : count_words(std::cin)) {
            std::cout << std::setw(4) << count << ' ' << word << '\n';
        }
    } catch (const std::exception &error) {
        std::cout << "error: " << error.what() << '\n';
        return 1;
    }
}
