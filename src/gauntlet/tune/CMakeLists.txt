gauntlet_layer(tune gauntlet_suite)

configure_file(candidates.yaml ${GAUNTLET_SHARE_DIR}/candidates.yaml COPYONLY)
install(FILES candidates.yaml DESTINATION share/gauntlet COMPONENT tool)
