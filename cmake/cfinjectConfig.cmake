include(${CMAKE_CURRENT_LIST_DIR}/cfinjectTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/cfinjectAddSources.cmake)
