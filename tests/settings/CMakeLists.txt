if(NOT GAUNTLET_TOOL)
    return()
endif()

add_executable(settings-worker ../run/fixtures/worker.c)
target_link_libraries(settings-worker PRIVATE -Wl,--no-as-needed -l:libjemalloc.so.2)

gauntlet_python_test(settings test_settings.py LABELS tool)
