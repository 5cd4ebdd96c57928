gauntlet_layer(growth gauntlet_race gauntlet_symbols -pthread)
add_dependencies(gauntlet_growth gauntlet-growth)
