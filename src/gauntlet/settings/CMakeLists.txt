gauntlet_layer(settings gauntlet_proof)
add_dependencies(gauntlet_settings gauntlet-ask)

add_executable(gauntlet-ask ask/main.c)
# Its calls of malloc are the experiment, and the compiler must not remove them.
target_compile_options(gauntlet-ask PRIVATE -fno-builtin)
target_link_libraries(gauntlet-ask PRIVATE ${CMAKE_DL_LIBS} -pthread)
gauntlet_private_part(gauntlet-ask)
