add_subdirectory(workloads)

# The suites and their inputs are data, found in share/gauntlet/suites.
file(GLOB data RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.yaml programs/*)
foreach(file IN LISTS data)
    configure_file(${file} ${GAUNTLET_SHARE_DIR}/suites/${file} COPYONLY)
    get_filename_component(folder ${file} DIRECTORY)
    install(FILES ${file} DESTINATION share/gauntlet/suites/${folder} COMPONENT tool)
endforeach()
