# What every target shares: the language, the warnings and the layout of the build tree.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g -DNDEBUG")

if(top_level)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
    # Inside another project, a debug build still wants a fast malloc, as libc's is. That project's
    # options come before these, and its warnings must not stop our code.
    add_compile_options(-O2 -DNDEBUG -w)
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wundef
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
if(GAUNTLET_WERROR)
    add_compile_options(-Werror)
endif()

# The build tree has the shape of an installed one, so the tool finds its parts in both alike.
set(GAUNTLET_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(GAUNTLET_LIB_DIR ${PROJECT_BINARY_DIR}/lib)
set(GAUNTLET_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/gauntlet)
set(GAUNTLET_SHARE_DIR ${PROJECT_BINARY_DIR}/share/gauntlet)

# Marks code that runs inside the gauntlet process. Only such code is sanitized: what is preloaded
# or measured must keep the process's own malloc.
function(gauntlet_tool_code target)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/gauntlet)
    if(GAUNTLET_SANITIZE)
        set(flags -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
        target_compile_options(${target} PRIVATE ${flags} -O1 -UNDEBUG)
        target_link_options(${target} PRIVATE ${flags})
    endif()
endfunction()

# A program or library that the tool starts or preloads, kept in lib/gauntlet.
function(gauntlet_private_part target)
    set_target_properties(${target} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${GAUNTLET_PRIVATE_DIR}
        LIBRARY_OUTPUT_DIRECTORY ${GAUNTLET_PRIVATE_DIR})
    install(TARGETS ${target} DESTINATION lib/gauntlet COMPONENT tool)
endfunction()
