gauntlet_layer(model gauntlet_base)
