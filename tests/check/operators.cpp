// Uses of new and delete. All but the first two are wrong.
#include "subject.h"

#include <new>
#include <string>
#include <sys/resource.h>
#include <vector>

namespace {

struct Base {
    int first = 0;
};
struct Derived : Base {
    int more[9] = {};
};
struct alignas(64) Wide {
    char bytes[64];
};

template <typename Type>
Type *as(void *pointer) {
    return reinterpret_cast<Type *>(hide(pointer));
}

std::string *volatile empty_array;
char *ballast;

CASE every_pair() {
    delete as<int>(new int);
    delete[] as<int>(new int[3]);
    delete[] as<std::string>(new std::string[3]);
    delete as<Wide>(new Wide);
    delete[] as<Wide>(new (std::nothrow) Wide[2]);
    operator delete(operator new(0), std::nothrow);
    std::vector<std::string> words(100, std::string(100, 'x'));
    empty_array = new std::string[words.size() - 100];
}

CASE failure() {
    volatile size_t most = PTRDIFF_MAX;
    REQUIRE(!operator new(most, std::nothrow));
    try {
        operator delete(operator new(most));
        REQUIRE(false);
    } catch (const std::bad_alloc &) {
    }
    rlimit limit = {512 << 20, 512 << 20};
    setrlimit(RLIMIT_AS, &limit);
    ballast = new char[300 << 20];
    std::set_new_handler([] {
        delete[] ballast;
        std::set_new_handler(nullptr);
    });
    delete[] hide(new char[300 << 20]);
    REQUIRE(!std::get_new_handler());
}

CASE new_then_free() {
    int *number = new int; // allocated
    free(hide(number));    // freed
}

CASE malloc_then_delete() {
    delete as<int>(malloc(sizeof(int)));
}

CASE new_then_realloc() {
    free(realloc(hide(new int), 100));
}

CASE array_then_delete() {
    delete as<int>(new int[3]);
}

CASE new_then_delete_array() {
    delete[] as<int>(new int);
}

CASE objects_then_delete() {
    delete as<std::string>(new std::string[3]);
}

CASE object_then_delete_array() {
    delete[] as<std::string>(new std::string);
}

CASE aligned_then_plain() {
    operator delete(hide(new Wide));
}

CASE delete_as_base() {
    delete as<Base>(new Derived);
}

CASE write_before_object() {
    int *number = new int;
    AT(number, -1) = 0;
    delete number;
}

} // namespace

RUN_CASES(ENTRY(every_pair), ENTRY(failure), ENTRY(new_then_free), ENTRY(malloc_then_delete),
          ENTRY(new_then_realloc), ENTRY(array_then_delete), ENTRY(new_then_delete_array),
          ENTRY(objects_then_delete), ENTRY(object_then_delete_array), ENTRY(aligned_then_plain),
          ENTRY(delete_as_base), ENTRY(write_before_object))
