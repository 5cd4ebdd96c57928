pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
gauntlet_layer(suite gauntlet_read gauntlet_race PkgConfig::YAML)
