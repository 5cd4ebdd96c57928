gauntlet_layer(read gauntlet_model PkgConfig::JANSSON)
