if(GAUNTLET_TOOL)
    gauntlet_unit_test(base SOURCES test_base.c LIBRARIES gauntlet_base)
endif()
