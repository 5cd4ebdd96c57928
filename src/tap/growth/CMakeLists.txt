add_library(gauntlet-growth MODULE
    attach.c blocks.c calls.c looks.c stacks.c storage.c ../modules.c)
target_link_libraries(gauntlet-growth PRIVATE entry unwinder)
gauntlet_private_part(gauntlet-growth)
