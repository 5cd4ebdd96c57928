pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET GLOBAL libelf)

gauntlet_layer(process gauntlet_model PkgConfig::LIBELF)
add_dependencies(gauntlet_process gauntlet-launch)

add_executable(gauntlet-launch
    launcher/main.c launcher/reaper.c launcher/relay.c launcher/freezer.c process_tree.c)
target_include_directories(gauntlet-launch PRIVATE ..)
# Bound at start-up, so that the child resolves no symbol after its clock has started.
target_link_options(gauntlet-launch PRIVATE -Wl,-z,now)
gauntlet_private_part(gauntlet-launch)
