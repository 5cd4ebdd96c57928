# A library apart from main.c, because the man page and the completions are made from its tables.
gauntlet_layer(cli
    gauntlet_blame gauntlet_read gauntlet_race gauntlet_suite gauntlet_tune
    gauntlet_render gauntlet_symbols)
target_include_directories(gauntlet_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)

add_executable(gauntlet main.c)
gauntlet_tool_code(gauntlet)
target_compile_definitions(gauntlet PRIVATE GAUNTLET_VERSION="${PROJECT_VERSION}")
target_link_libraries(gauntlet PRIVATE gauntlet_cli)
set_target_properties(gauntlet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GAUNTLET_BIN_DIR})
install(TARGETS gauntlet DESTINATION bin COMPONENT tool)
