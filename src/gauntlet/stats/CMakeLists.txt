gauntlet_layer(stats gauntlet_base)
