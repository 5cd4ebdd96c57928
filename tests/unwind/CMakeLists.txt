# Without frame pointers and with them, since each takes its own kind of rule.
foreach(style omit no-omit)
    add_executable(unwind_${style}_test unwind_test.c)
    target_compile_options(unwind_${style}_test PRIVATE -f${style}-frame-pointer)
    target_link_libraries(unwind_${style}_test PRIVATE unwinder PkgConfig::CMOCKA)
    add_test(NAME unwind_${style}_test COMMAND unwind_${style}_test)
endforeach()

gauntlet_unit_test(symbols_test SOURCES symbols_test.c LIBRARIES gauntlet_symbols)
