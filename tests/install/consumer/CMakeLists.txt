# Someone else's project. It fetches gtmalloc if it is given a REPOSITORY, and else finds it.
cmake_minimum_required(VERSION 3.20)
project(Consumer C CXX)

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(gtmalloc GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
    FetchContent_MakeAvailable(gtmalloc)
else()
    find_package(gtmalloc 0.1 REQUIRED)
endif()

foreach(source extras.c unaware.c unaware.cpp)
    foreach(library gtmalloc static)
        add_executable(${source}.${library} ${source})
        target_link_libraries(${source}.${library} PRIVATE gtmalloc::${library})
    endforeach()
endforeach()
