add_library(gauntlet-proof MODULE calls.c notes.c starts.c)
target_compile_definitions(gauntlet-proof PRIVATE
    TAP_FILE_NAME="$<TARGET_FILE_NAME:gauntlet-proof>")
target_link_libraries(gauntlet-proof PRIVATE entry)
gauntlet_private_part(gauntlet-proof)

add_subdirectory(blame)
add_subdirectory(growth)
