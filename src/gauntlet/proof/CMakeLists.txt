gauntlet_layer(proof gauntlet_trial)
target_include_directories(gauntlet_proof PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_dependencies(gauntlet_proof gauntlet-proof)
