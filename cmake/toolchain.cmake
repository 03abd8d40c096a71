set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

set(JITSCOPE_ARCH ${CMAKE_SYSTEM_PROCESSOR})
set(JITSCOPE_ARCH_DIR ${PROJECT_SOURCE_DIR}/src/arch/${JITSCOPE_ARCH})
if(NOT EXISTS ${JITSCOPE_ARCH_DIR}/flags.cmake)
  message(FATAL_ERROR "jitscope runs on x86_64 and aarch64, and not on ${JITSCOPE_ARCH}")
endif()
include(${JITSCOPE_ARCH_DIR}/flags.cmake)

# The program looks for its agents in ../lib/jitscope, relative to itself.
set(JITSCOPE_PROGRAM_DIR ${PROJECT_BINARY_DIR}/bin)
set(JITSCOPE_LIBRARY_DIR ${PROJECT_BINARY_DIR}/lib)
set(JITSCOPE_AGENT_DIR ${JITSCOPE_LIBRARY_DIR}/jitscope)

# Records are built with designated initializers that leave out fields with a default.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)
if(JITSCOPE_WERROR)
  add_compile_options(-Werror)
endif()
if(JITSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${JITSCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${JITSCOPE_SANITIZE})
endif()

# For libraries that are loaded into the profiled program. They bring their own hidden C++ runtime, so
# that it cannot clash with the host's. They bind at load, because lazy binding is not safe in a signal
# handler, and are never unloaded, because a handler or a thread may still be running in them.
function(jitscope_in_process target exports)
  target_link_options(${target} PRIVATE
    -static-libstdc++ -static-libgcc -Wl,-z,now -Wl,-z,nodelete -Wl,--version-script=${exports})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
endfunction()
