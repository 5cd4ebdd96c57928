pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw)

gauntlet_layer(symbols gauntlet_base PkgConfig::LIBDW ${CMAKE_DL_LIBS})
