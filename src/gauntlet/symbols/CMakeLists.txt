pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw)

gauntlet_layer(symbols gauntlet_model PkgConfig::LIBDW ${CMAKE_DL_LIBS})
target_include_directories(gauntlet_symbols PUBLIC ${PROJECT_SOURCE_DIR}/src)
