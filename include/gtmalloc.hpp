// gtmalloc's heaps for C++17: an owner that is a std::pmr resource, and an allocator for the
// standard containers. docs/api.md has the details.
#ifndef GTMALLOC_HPP
#define GTMALLOC_HPP

#include "gtmalloc.h"

#include <cstddef>
#include <cstdlib>
#include <memory_resource>
#include <new>
#include <type_traits>

namespace gt {

namespace detail {

template <typename T>
T *or_bad_alloc(T *pointer) {
    if (pointer) return pointer;
#ifdef __cpp_exceptions
    throw std::bad_alloc();
#else
    std::abort();
#endif
}

// C++ wants a distinct block even for no bytes.
inline void *allocate(gt_heap *heap, std::size_t bytes, std::size_t alignment) {
    return or_bad_alloc(gt_heap_aligned_alloc(heap, alignment, bytes ? bytes : 1));
}

} // namespace detail

// Owns a heap. Its destructor frees every block, and runs none of their destructors.
class heap_resource final : public std::pmr::memory_resource {
public:
    heap_resource() : heap_(detail::or_bad_alloc(gt_heap_new())) {}

    // The buffer must outlive the resource, which is then for one thread at a time.
    heap_resource(void *buffer, std::size_t size)
        : heap_(detail::or_bad_alloc(gt_heap_new_in(buffer, size))) {}

    heap_resource(const heap_resource &) = delete;
    heap_resource &operator=(const heap_resource &) = delete;

    ~heap_resource() override {
        gt_heap_destroy(heap_);
    }

    gt_heap *heap() const noexcept {
        return heap_;
    }

private:
    void *do_allocate(std::size_t bytes, std::size_t alignment) override {
        return detail::allocate(heap_, bytes, alignment);
    }

    void do_deallocate(void *block, std::size_t, std::size_t) override {
        gt_heap_free(heap_, block);
    }

    bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override {
        return this == &other;
    }

    gt_heap *heap_;
};

// Allocates from a heap that it does not own, with no virtual call. A container that is moved or
// swapped takes its heap along; one that is assigned a copy keeps its own.
template <typename T>
class heap_allocator {
public:
    using value_type = T;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    heap_allocator(gt_heap *from) noexcept : heap_(from) {}
    heap_allocator(const heap_resource &owner) noexcept : heap_(owner.heap()) {}
    heap_allocator(const heap_resource &&) = delete;

    template <typename U>
    heap_allocator(const heap_allocator<U> &other) noexcept : heap_(other.heap()) {}

    [[nodiscard]] T *allocate(std::size_t count) {
        std::size_t bytes;
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T is a pointer in a hash table's buckets
        if (__builtin_mul_overflow(count, sizeof(T), &bytes)) bytes = ~std::size_t{0};
        return static_cast<T *>(detail::allocate(heap_, bytes, alignof(T)));
    }

    void deallocate(T *block, std::size_t) noexcept {
        gt_heap_free(heap_, block);
    }

    gt_heap *heap() const noexcept {
        return heap_;
    }

private:
    gt_heap *heap_;
};

template <typename T, typename U>
bool operator==(const heap_allocator<T> &a, const heap_allocator<U> &b) noexcept {
    return a.heap() == b.heap();
}

template <typename T, typename U>
bool operator!=(const heap_allocator<T> &a, const heap_allocator<U> &b) noexcept {
    return !(a == b);
}

} // namespace gt

#endif
