# Defines gtmalloc::gtmalloc and gtmalloc::static. Linking either replaces malloc.
include("${CMAKE_CURRENT_LIST_DIR}/gtmalloc-targets.cmake")
