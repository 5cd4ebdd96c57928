# The gauntlet command: a static library for each layer, which may use only those above it here.

find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

# gauntlet_layer(NAME [library...]): builds every source under this folder as gauntlet_NAME,
# but for main.c and the launcher, which are programs.
function(gauntlet_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$|/launcher/")
    add_library(gauntlet_${name} STATIC ${sources})
    gauntlet_tool_code(gauntlet_${name})
    target_compile_definitions(gauntlet_${name} PRIVATE GAUNTLET_VERSION="${PROJECT_VERSION}")
    target_link_libraries(gauntlet_${name} PUBLIC ${ARGN})
endfunction()

foreach(layer base model symbols stats judge read process allocators revisions trial proof settings race suite tune growth blame render cli)
    add_subdirectory(${layer})
endforeach()
