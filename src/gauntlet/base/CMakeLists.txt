gauntlet_layer(base m)
