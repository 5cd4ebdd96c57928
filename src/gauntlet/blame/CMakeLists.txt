gauntlet_layer(blame gauntlet_growth gauntlet_symbols -pthread)
target_include_directories(gauntlet_blame PUBLIC ${PROJECT_SOURCE_DIR}/src)
add_dependencies(gauntlet_blame gauntlet-blame)
