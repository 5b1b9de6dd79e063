// C++ exceptions: destructors, C frames, rethrow, exception_ptr, frames with alloca, and terminate.
#include <alloca.h>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <unwind.h>
#include <vector>
struct Noisy {
    std::string name;
    ~Noisy() { std::cout << "~" << name << '\n'; }
};
struct Shape {
    virtual ~Shape() = default;
    virtual double area(int depth) const = 0;
};
struct Bad : Shape {
    double area(int depth) const override {
        Noisy n{"area" + std::to_string(depth)};
        if (!depth)
            throw std::range_error("deep");
        return area(depth - 1) * 2.5;
    }
};
static int compare(const void *, const void *) { throw 42; }
__attribute__((noinline)) static int with_alloca(int n) {
    volatile char *p = (char *)alloca(n);
    p[0] = 1;
    Noisy x{"alloca"};
    if (n > 100)
        throw n;
    return with_alloca(n + 50) + p[0];
}
int main(int argc, char **) {
    double kept = argc * 1.5;
    long long big = argc * 1000000000000LL;
    try {
        Bad b;
        const Shape *volatile s = &b;
        s->area(3);
    } catch (const std::logic_error &) {
        std::cout << "wrong\n";
    } catch (const std::exception &e) {
        std::cout << e.what() << ' ' << kept << ' ' << big << '\n';
    }
    try {
        int a[] = {3, 1, 2};
        qsort(a, 3, sizeof(int), compare);
    } catch (int n) {
        std::cout << n << '\n';
    }
    std::exception_ptr p;
    try {
        try {
            std::vector<int>().at(7);
        } catch (...) {
            Noisy n{"rethrow"};
            throw;
        }
    } catch (...) {
        p = std::current_exception();
    }
    try {
        std::rethrow_exception(p);
    } catch (std::out_of_range &) {
        std::cout << "range\n";
    }
    try {
        with_alloca(10);
    } catch (int n) {
        std::cout << n << '\n';
    }
    static _Unwind_Exception foreign;
    try {
        _Unwind_RaiseException(&foreign);
    } catch (...) {
        std::cout << "foreign\n";
    }
    int sum = 0;
    for (int i = 0; i < 2000; i++)
        try {
            std::function<void()> f = [i] {
                if (i % 3)
                    throw i;
            };
            f();
        } catch (int n) {
            sum += n;
        }
    std::cout << sum << std::endl;
    std::set_terminate([] {
        std::cout << "terminate" << std::endl;
        _Exit(3);
    });
    Noisy never{"never"};
    throw std::string("uncaught");
}
