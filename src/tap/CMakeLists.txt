add_library(gauntlet-proof MODULE calls.c notes.c starts.c)
target_compile_definitions(gauntlet-proof PRIVATE
    TAP_FILE_NAME="$<TARGET_FILE_NAME:gauntlet-proof>")
# Exceptions from operator new pass through the tap, and its malloc is not the compiler's own.
target_compile_options(gauntlet-proof PRIVATE -fvisibility=hidden -fexceptions -fno-builtin)
target_link_libraries(gauntlet-proof PRIVATE ${CMAKE_DL_LIBS} -pthread)
gauntlet_private_part(gauntlet-proof)

add_subdirectory(blame)
