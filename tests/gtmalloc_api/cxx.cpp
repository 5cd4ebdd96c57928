// gtmalloc.hpp. It is built with the warnings that a strict user has.
#include "gtmalloc.hpp"

#include <cstdio>
#include <list>
#include <vector>

// check.h is C, which these warnings would refuse.
#define EXPECT(condition) ((condition) ? void() : fail(__LINE__))

namespace {

[[noreturn]] void fail(int line) {
    std::fprintf(stderr, "%s:%d: failed\n", __FILE__, line);
    std::_Exit(1);
}

template <typename Call>
bool throws_bad_alloc(Call call) {
    try {
        call();
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

struct alignas(256) wide {
    char byte;
};

void containers_use_the_heap(gt::heap_resource &resource) {
    {
        std::pmr::vector<int> numbers(1000, 7, &resource);
        EXPECT(gt_heap_used(resource.heap()) == 4000);
        std::list<wide, gt::heap_allocator<wide>> nodes(3, wide{}, resource);
        for (wide &node : nodes) EXPECT(reinterpret_cast<uintptr_t>(&node) % 256 == 0);
        EXPECT(gt_heap_used(resource.heap()) >= 4000 + 3 * sizeof(wide));

        gt_heap_set_limit(resource.heap(), 8000);
        EXPECT(throws_bad_alloc([&] { numbers.resize(5000); }) && numbers.at(999) == 7);
        EXPECT(throws_bad_alloc([&] { return nodes.get_allocator().allocate(SIZE_MAX / 128); }));
        resource.deallocate(resource.allocate(0), 0);
    }
    EXPECT(gt_heap_used(resource.heap()) == 0);
}

void blocks_go_back_to_their_own_heap(gt::heap_resource &first, gt::heap_resource &second) {
    using vector = std::vector<char, gt::heap_allocator<char>>;
    vector a(160, 'a', first), b(320, 'b', second);
    EXPECT(a.get_allocator() != b.get_allocator() && first != second);
    a.swap(b);
    EXPECT(a.get_allocator() == gt::heap_allocator<int>(second));
    b = a;
    EXPECT(gt_heap_used(first.heap()) == 320);
    b = std::move(a);
    EXPECT(gt_heap_used(first.heap()) == 0 && gt_heap_used(second.heap()) == 320);
}

} // namespace

int main() try {
    static char buffer[1 << 16];
    EXPECT(throws_bad_alloc([] { gt::heap_resource tiny(buffer, 8); }));
    gt::heap_resource own, in_buffer(buffer, sizeof buffer);
    containers_use_the_heap(own);
    containers_use_the_heap(in_buffer);
    blocks_go_back_to_their_own_heap(own, in_buffer);
} catch (...) {
    fail(__LINE__);
}
