# What an installed tree holds beside the programs.
#   library/      the allocator's install rules, with its pkg-config and CMake files
#   man/          man pages, for scdoc
#   completions/  for bash, zsh and fish
#   fill/         writes the tool's tables of commands and options into those two
#   debian/       the packages that scripts/package.sh builds

set(share ${PROJECT_BINARY_DIR}/share)
set(made)

find_program(SCDOC scdoc)
if(NOT SCDOC)
    message(NOTICE "scdoc was not found, so there will be no man pages")
endif()

# Adds a file of the build tree's share/ to what is built and installed.
macro(ship file component)
    get_filename_component(folder ${file} DIRECTORY)
    file(MAKE_DIRECTORY ${share}/${folder})
    install(FILES ${share}/${file} DESTINATION share/${folder} COMPONENT ${component})
    list(APPEND made ${share}/${file})
endmacro()

macro(man_page page section source component)
    if(SCDOC)
        set(output man/man${section}/${page}.${section})
        add_custom_command(OUTPUT ${share}/${output}
            COMMAND ${SCDOC} < ${source} > ${share}/${output} DEPENDS ${source} VERBATIM)
        ship(${output} ${component})
    endif()
endmacro()

function(fill template output)
    set(template ${CMAKE_CURRENT_SOURCE_DIR}/${template})
    add_custom_command(OUTPUT ${output}
        COMMAND gauntlet-fill ${template} ${output} DEPENDS gauntlet-fill ${template} VERBATIM)
endfunction()

macro(completions template output)
    fill(completions/${template} ${share}/${output})
    ship(${output} tool)
endmacro()

add_subdirectory(library)
man_page(gtmalloc 3 ${CMAKE_CURRENT_SOURCE_DIR}/man/gtmalloc.3.scd library)

if(GAUNTLET_TOOL)
    add_executable(gauntlet-fill fill/main.c fill/man.c fill/shells.c)
    gauntlet_tool_code(gauntlet-fill)
    target_link_libraries(gauntlet-fill PRIVATE gauntlet_cli)

    fill(man/gauntlet.1.scd ${CMAKE_CURRENT_BINARY_DIR}/gauntlet.1.scd)
    man_page(gauntlet 1 ${CMAKE_CURRENT_BINARY_DIR}/gauntlet.1.scd tool)
    man_page(gauntlet-suite 5 ${CMAKE_CURRENT_SOURCE_DIR}/man/gauntlet-suite.5.scd tool)

    completions(gauntlet.bash bash-completion/completions/gauntlet)
    completions(gauntlet.zsh zsh/site-functions/_gauntlet)
    completions(gauntlet.fish fish/vendor_completions.d/gauntlet.fish)

    # Laid out as in the source, so that the pages' links hold.
    install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/gauntlet COMPONENT tool)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        DESTINATION share/doc/gauntlet COMPONENT tool PATTERN CMakeLists.txt EXCLUDE)
endif()

add_custom_target(gauntlet_manual ALL DEPENDS ${made})
