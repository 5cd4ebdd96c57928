# `make compatibility` runs these. They are no part of ctest: their packages take a gigabyte.
# Here the witness meets the warnings and lint; run.py builds its own copy.
add_library(compatibility-witness OBJECT witness.c)
target_include_directories(compatibility-witness PRIVATE ${PROJECT_SOURCE_DIR}/include)
