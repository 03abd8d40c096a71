# Defines jitscope::jitscope, the shared library, and jitscope::static. Neither needs another package.
include(${CMAKE_CURRENT_LIST_DIR}/jitscopeTargets.cmake)
