// Patterns that the probes leave out. Prints the nanoseconds for one allocation and its release.
//
//   patterns replace|batch LEAST MOST LIVE THREADS COUNT
//   patterns tree LEAST MOST LIVE THREADS COUNT    a std::map of strings, built and cleared
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

struct work {
    size_t least, most, live, count;
    uint64_t state;

    size_t draw(size_t bound) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        return (state >> 32) * bound >> 32;
    }

    size_t size() {
        return least + draw(most - least + 1);
    }

    void *touched() {
        auto *block = static_cast<char *>(std::malloc(size()));
        if (!block) std::abort();
        block[0] = 1;
        return block;
    }
};

void replace(work work) {
    std::vector<void *> slots(work.live);
    for (size_t done = 0; done < work.count; done++) {
        void *&slot = slots[work.draw(work.live)];
        std::free(slot);
        slot = work.touched();
    }
    for (void *block : slots) std::free(block);
}

void batch(work work) {
    std::vector<void *> slots(work.live);
    for (size_t done = 0; done < work.count; done += work.live) {
        for (void *&slot : slots) slot = work.touched();
        for (void *block : slots) std::free(block);
    }
}

void tree(work work) {
    for (size_t done = 0; done < work.count; done += work.live) {
        std::map<size_t, std::string> entries;
        while (entries.size() < work.live) entries[work.draw(UINT32_MAX)].assign(work.size(), 'x');
    }
}

} // namespace

int main(int argc, char **argv) {
    const std::map<std::string, void (*)(work)> patterns = {
        {"replace", replace}, {"batch", batch}, {"tree", tree}};
    if (argc != 7 || !patterns.count(argv[1])) {
        std::fputs("usage: patterns replace|batch|tree LEAST MOST LIVE THREADS COUNT\n", stderr);
        return 2;
    }
    auto number = [argv](int index) {
        return static_cast<size_t>(std::strtod(argv[index], nullptr));
    };
    size_t count = number(6);
    std::vector<std::thread> threads(number(5));
    uint64_t seed = 0;
    auto start = std::chrono::steady_clock::now();
    for (auto &thread : threads)
        thread = std::thread(patterns.find(argv[1])->second,
                             work{number(2), number(3), number(4), count, ++seed});
    for (auto &thread : threads) thread.join();
    std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    std::printf("time %.2f\n", time.count() / static_cast<double>(count));
}
