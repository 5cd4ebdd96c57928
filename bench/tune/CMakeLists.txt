# Programs with a known best setting, and a simulated machine. bench/tune.sh and the tests build them.
add_executable(tune-planted planted.c)
target_compile_options(tune-planted PRIVATE -fno-builtin)
target_link_libraries(tune-planted PRIVATE -pthread)

add_library(tune-simulation STATIC simulation.c)
gauntlet_tool_code(tune-simulation)
target_include_directories(tune-simulation PUBLIC .)
target_link_libraries(tune-simulation PUBLIC gauntlet_tune)

add_executable(tune-rates rates.c)
gauntlet_tool_code(tune-rates)
target_link_libraries(tune-rates PRIVATE tune-simulation)
