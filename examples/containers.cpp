// Standard containers in a heap of their own, through std::pmr and through an allocator.
#include <cstdio>
#include <gtmalloc.hpp>
#include <vector>

int main() try {
    gt::heap_resource heap;
    std::pmr::vector<int> numbers(&heap);
    std::vector<int, gt::heap_allocator<int>> squares(heap);
    for (int i = 0; i < 1000; i++) {
        numbers.push_back(i);
        squares.push_back(i * i);
    }
    std::printf("%zu squares in %zu bytes\n", squares.size(), gt_heap_used(heap.heap()));
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
