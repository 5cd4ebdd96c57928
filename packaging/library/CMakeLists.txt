# No installed file names the prefix, so the tree can move.

install(TARGETS gtmalloc gtmalloc_static EXPORT gtmalloc
    DESTINATION lib COMPONENT library INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include COMPONENT library)

set(cmake_folder lib/cmake/gtmalloc)
set(version_file ${CMAKE_CURRENT_BINARY_DIR}/gtmalloc-config-version.cmake)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
install(EXPORT gtmalloc NAMESPACE gtmalloc:: FILE gtmalloc-targets.cmake
    DESTINATION ${cmake_folder} COMPONENT library)
install(FILES gtmalloc-config.cmake ${version_file} DESTINATION ${cmake_folder} COMPONENT library)

foreach(name gtmalloc gtmalloc-static)
    configure_file(${name}.pc.in ${name}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION lib/pkgconfig COMPONENT library)
endforeach()
